from model.cli import model

model(prog_name="python -m model")
