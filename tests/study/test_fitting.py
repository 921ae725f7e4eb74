import json
import shutil
from unittest.mock import Mock, create_autospec

import numpy as np
import pytest
from click.testing import CliRunner

from app.cli import seesay
from benchmarks.cards import label, photographed
from model.glance import Glance
from model.manifest import SHIPPED, Bundle, read_bundle
from model.photo import as_picture
from model.problem import Problem
from model.settings import Settings
from model.study import tuning
from model.study.asking import Ask
from model.study.bundle import load_fitted
from model.study.probe import chance
from model.study.selecting import Row, fit_probe, fit_selector
from model.study.signs import Evidence
from model.study.study import Study
from tests.data_sets import write_vizwiz


def run(*arguments):
    ran = CliRunner().invoke(seesay, ["model", *map(str, arguments)], catch_exceptions=False)
    assert ran.exit_code == 0, ran.output
    return ran.stdout


def test_a_fit_is_out_of_fold_resumes_and_can_be_evaluated(tmp_path, monkeypatch):
    data = write_vizwiz(write_vizwiz(tmp_path / "data", "train", range(12)), "val", range(20, 23))
    monkeypatch.setattr(tuning, "tune", tune := Mock(wraps=tuning.tune))
    for out in ("first", "again"):
        run("fit", data, "--out", tmp_path / out, "--folds", 2, "--epochs", 1)
    one, other, everything = ({drill.memory.args for drill in call.args[2]} for call in tune.call_args_list)
    assert (len(one), len(other), one | other) == (6, 6, everything)
    assert load_fitted(str(tmp_path / "again")).selector == load_fitted(str(tmp_path / "first")).selector

    assert load_fitted(str(tmp_path / "first")).phrases

    plot = tmp_path / "risk.svg"
    monkeypatch.setattr(Glance, "serve", serve := create_autospec(Glance.serve, side_effect=Glance.serve))
    options = ["--model", tmp_path / "first", "--glance", "bow", "--plot", plot, "--json"]
    scores = json.loads(run("evaluate", data, *options))
    assert serve.call_args.args[1].manifest.network == "bow"
    assert scores["colours"] == {"answerable_questions": 3, "accuracy": 100}
    assert scores["verdicts"]["sure"]["count"] == 0  # Twelve questions cannot earn it.
    assert "Coverage" in plot.read_text()


def test_a_probe_learns_shares():
    signs = np.random.default_rng(0).normal(5, 3, 2000)
    probe = fit_probe([{"sign": sign, "same": 1} for sign in signs], [chance(sign - 5) for sign in signs], 1)
    assert chance(probe.odds({"same": 1, "sign": 6})) == pytest.approx(chance(1), abs=0.01)


@pytest.mark.parametrize(("best", "earned"), [(0.98, True), (0.8, False)])
def test_the_bar_for_sure_must_be_earned(best, earned):
    dice = np.random.default_rng(0)
    rows = [
        Row(
            Evidence({"none": 0}, {"cat": {"good": good}}),
            ("cat" if dice.random() < good else "dog",),
            Ask("what", "open"),
        )
        for good in dice.choice([0.2, best], 600)
    ]
    assert (fit_selector(rows)[0].sure_from is not None) is earned


def test_the_shipped_bundle_fits_the_default_model_and_can_be_sure(study):
    assert study.proposer
    assert study.fitted.selector.sure_from
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 60e6


def test_on_other_weights_nothing_is_sure(tmp_path):
    folder = shutil.copytree(SHIPPED / "study", tmp_path / "study")
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"hub": {"other": "0" * 64}}))
    study = Study(Settings(selector=str(folder)))
    seen = study.scene(as_picture(photographed(label(["Tomato Soup", "Best before 03/2028"]))), None)
    name, date = (
        study.answer(seen, question, (), ()) for question in ("What is this?", "When does it expire?")
    )
    assert (name.verdict, name.confidence, date.verdict, date.answer) == ("unsure", None, "unsure", "03/2028")
    assert "soup" in name.answer


def test_a_wrong_or_damaged_bundle_says_so(tmp_path):
    with pytest.raises(Problem, match="another kind: lstm, not study"):
        load_fitted("lstm")
    folder = shutil.copytree(SHIPPED / "study", tmp_path / "study")
    (folder / "selector.json").write_text("{}")
    with pytest.raises(Problem, match="damaged"):
        load_fitted(str(folder))


def test_a_bundle_fitted_without_phrases_opens(tmp_path):
    shipped = read_bundle("study")
    files = {name: content for name, content in shipped.files.items() if name != "phrases.json"}
    Bundle.made("study", shipped.manifest, files).write(tmp_path)
    assert load_fitted(str(tmp_path)).phrases == {} != load_fitted("study").phrases
