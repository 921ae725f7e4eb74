from click.testing import CliRunner

from app.cli import seesay


def run(*words, succeeds=True, typed=None):
    outcome = CliRunner().invoke(seesay, list(map(str, words)), typed, catch_exceptions=False)
    assert (outcome.exit_code == 0) == succeeds, outcome.output
    return outcome.stdout if succeeds else outcome.stderr
