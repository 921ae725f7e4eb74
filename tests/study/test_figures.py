import pytest

from model.study.figures import has_figure, substance, support
from model.study.labels import find_figure
from model.study.medicine import is_dose, without_figures
from model.study.reading import Line


def lines(*texts):
    boxes = (((0, top), (300, top), (300, top + 30), (0, top + 30)) for top in range(0, 999, 40))
    return [Line(text, 1, 1, box) for text, box in zip(texts, boxes, strict=False)]


@pytest.mark.parametrize(
    ("answer", "line", "said"),
    [
        ("25", "Net 2.5 kg", "2.5"),
        ("5", "Net 2.5 kg", None),
        ("50 mg", "150 mg", None),
        ("500 mg", "500 ml", None),
        ("1 2", "Add 1 1/2 cups", None),
        ("17.5", "-17.5", "-17.5"),
        ("1 877 328 9677", "Call 1-877-328-9677.", "1-877-328-9677"),
        ("march 21 2012", "MAR 21 12", None),
        ("20 dollars", "20 EURO", None),
        ("windows 7 setup", "Windows 7", "windows 7 setup"),
    ],
)
def test_a_figure_is_said_as_printed_or_not_at_all(answer, line, said):
    quote = support(answer, lines(line))
    assert (quote and quote.words) == said


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("Take 1½ tablets", " take 1 1/2 tablets.", True),
        ("500mg", "500 mg", True),
        ("Take 11/2", "Take 1 1/2", False),
        ("2.5 mg", "25 mg", False),
        (".5 mg", "5 mg", False),
        ("5 mg", "5 mcg", False),
        ("-4", "4", False),
        ("once daily", "twice daily", False),
        ("12 JUN 27", "12 JAN 27", False),
        ("RGB745", "RGD745", False),
        ("$5", "£5", False),
    ],
)
def test_two_readings_agree_only_on_the_same_substance(one, other, agree):
    assert (substance(one) == substance(other)) is agree


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("twenty dollars", True),
        ("in March", True),
        ("½", True),
        ("two dogs", False),
        ("it may be tea", False),
    ],
)
def test_spelled_out_measures_are_figures_too(text, figure):
    assert has_figure(text) is figure


@pytest.mark.parametrize(
    ("question", "texts", "words", "labelled"),
    [
        ("when does it expire", ["MFG 01/2026 EXP 03/2028"], "03/2028", True),
        ("when does it expire", ["Best before", "12 MAR 2027"], "12 MAR 2027", True),
        ("when does it expire", ["EXP12/27"], "12/27", True),
        ("when does it expire", ["Packed 01/2026"], None, None),
        ("when does it expire", ["Milk", "03/2028"], "03/2028", False),
        ("what is the total", ["Subtotal $9.00", "Total $9.90", "Cash $20.00"], "$9.90", True),
        ("how much is it", ["$1.99", "$2.49"], "$1.99, $2.49", False),
        ("what is the serial number", ["Model AB123", "S/N: XK-4471"], "XK-4471", True),
        ("what is the serial number", ["Model AB123"], None, None),
        ("how much sodium", ["Fat 3 g", "Sodium 480 mg 21%"], "480 mg", True),
        ("how much sodium", ["Fat 3 g"], None, None),
        ("how many calories", ["120 calories per serving"], "120", True),
        ("what is the temperature", ["98.6"], "98.6", False),
    ],
)
def test_a_figure_is_found_by_its_own_label(question, texts, words, labelled):
    quote = find_figure(question, lines(*texts))
    assert (quote and quote.words, quote and quote.labelled) == (words, labelled)


@pytest.mark.parametrize(
    "line", ["Take two tablets", "5 mL every 4 hours", "Warfarin 2.5mg", "Children: ½ tsp"]
)
def test_a_dose_that_is_not_certain_loses_its_figures(line):
    assert is_dose(line)
    assert not has_figure(masked := without_figures(line, "?"))
    assert "two" not in masked
