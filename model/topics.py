"""Recognises what the glance must not guess at: medicine, safety, and anything printed.

The lists lean towards refusing. A needless "I can't tell" costs less than an invented figure.
"""

import re

from model import sentences


def any_of(phrases: str) -> re.Pattern[str]:
    """Matches any of the comma-separated patterns as whole words, singular or plural."""
    return re.compile(rf"\b({'|'.join(phrase.strip() for phrase in phrases.split(','))})s?\b")


MEDICINE = any_of(
    r"""medicine, medicat\w+, medical, meds, drug, pill, tablets, capsule, caplet, dos(e|age|ing),
    overdose, prescri\w+, pharmac\w+, rx, \d*mg, mcg, milligram, vitamin, supplement, antibiotic,
    pain ?(killer|reliever), insulin, inhaler, syringe, injection, epipen, ointment, (eye|ear) ?drop,
    cough (syrup|mixture), antihistamine, laxative, aspirin, ibuprofen, paracetamol, acetaminophen,
    tylenol, advil, aleve, benadryl, [dn](ay|y)quil, glucose, blood, pregnan\w+, covid, rash, mole,
    wound, infect\w+, bleed\w*, breath(e|ing), swollen, injur\w+, positive, negative, this tablet for,
    how (many|much|often)\b.*\b(take|swallow), (should|can|do|may) i take (this|these|it|them|one|two),
    for (my |the )?(heart|pain|headache|sleep|cold|flu|fever|diabetes|cholesterol|morning|night)"""
)
HAZARD = any_of(
    r"""(un)?safe(ly|ty)?, danger\w*, hazard\w*, harmful, warning, poison\w*, (non)?toxic, venomous,
    flammable, bleach, allerg\w+, gluten, lactose, dairy, (pea)?nut, shellfish, sesame, soy, vegan,
    vegetarian, halal, kosher, (have|has|got|with) (any )?(wheat|egg|milk|pork|meat|fish), (in)?edible,
    mou?ld[y]?, spoil\w*, rotten, gone (bad|off), still (good|fresh), (under)?cooked, raw,
    (can|should|may) (i|we) (eat|drink|go|walk|touch), (ok|okay|good|fine) to \w+, cross(ing|walk)?,
    (traffic|stop|pedestrian|walk) ?(light|signal), light (red|green), (green|red) (light|man), coming,
    approaching, ahead, stair, step, [ck][ue]rb, wire, (un)?locked, wet floor, floor wet,
    (milk|meat|food|fish|chicken|bread|it|this) (bad|fresh), (road|street|way|path) clear, obstacle,
    (stove|oven|burner|hob|cooker|gas|iron|heater)s?\b.*\b(off|lit|hot|on(?! (the|an?|top|this|that|it)\b)),
    walk sign, clear to, drinkable, candle, (meat|chicken|pork|fish|it) done, still (ok|okay),
    can (my|the) \w+ (eat|have), on fire, smoke, leak\w*"""
)
PRINT = any_of(
    r"""read, (the|its?|this|that|meter) reading, say(ing)?, said, writ(e|ten|ing), handwrit\w+, text,
    word(ing)?, letter(ing)?, label+(ed)?, print(ed)?, spell\w*, transcri\w+, translat\w+, language,
    title, author, artist, headline, caption, message, error, menu, option, document, page, mail,
    envelope, receipt, ticket, address\w*, sender, website, url, email, captcha, \w*code, serial,
    password, pin, model, (?<!my )name, named, brand, logo, company, manufacturer, flavou?r, scent, variety,
    ingredient, contain, content, instruction, directions, recipe, nutrition\w*, information, info,
    kind of (\w+ )?(soup|cereal|coffee|tea|soda|pop|beer|wine|sauce|spice|chip|dinner|can),
    kind of (\w+ )?(lotion|soap|shampoo|cream(er)?|perfume|spray),
    (de)?caf+(eine|einated)?, diet, alcohol\w*, card, coupon,
    (on|in) (the|this|my) \w* ?(screen|display|monitor|sign|paper),
    (screen|display|monitor|sign) (show|display)\w*, displayed, channel, station, route, platform,
    (what|which) (bus|train|floor|room number|gate|street|exit|aisle|book|cd|dvd|movie|album|song),
    who is (this|it) from"""
)
FIGURE = any_of(
    r"""number(?!s? of), digit, figure, date, expir\w+, (best|use|sell) (by|before),
    (what|which) (day|month|year),
    time(?! of), o'?clock, price, cost, how (much|long|heavy|fast), total, amount, balance, worth,
    value, denomination, money, cash, currency, bill, (bank)?note, coin, dollar, cent, pound, euro,
    temperature, temp, degree, thermo\w+, setting, set (to|at|on|for), dial, gauge, meter, timer,
    level, percent\w*, score, speed, size, weigh\w*, calorie, carb\w*, sodium, fat, sugar, protein,
    serving, gram, ounce, oz, \d*ml, lit(re|er), minute, hour, seconds, mile, volt\w*, watt\w*"""
)
COLOUR = re.compile(r"(what|which)( is| are| 's)?( the)? colou?rs?\b(?!.*\b(and|or|say|written)\b)")
COUNT = any_of("how many, number of, count")


def off_limits(words: list[str], answer: str) -> str | None:
    """The reason to give for not answering, judged by the question's words and by the answer."""
    question = " ".join(words)
    if MEDICINE.search(question) or MEDICINE.search(answer):
        return sentences.MEDICINE
    if HAZARD.search(question):
        return sentences.HAZARD
    # The colour of a label or a card needs no reading.
    if not COLOUR.match(question) and (PRINT.search(question) or FIGURE.search(question)):
        return sentences.CANNOT_READ
    if re.search(r"\d", answer) and not (answer.isdigit() and COUNT.search(question)):
        return sentences.CANNOT_READ
    return None
