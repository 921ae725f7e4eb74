from app.cli import seesay

seesay(prog_name="seesay")
