"""Every sentence that a person hears, apart from the page's own labels in templates/."""

REFUSALS = {
    "no_photo": "There is no photo yet. Take or choose a photo, then ask.",
    "two_photos": "You both took and chose a photo, and I can't tell which you mean. Add just one, then ask.",
    "empty_photo": "That file is empty. Take or choose the photo again.",
    "not_a_photo": "That file is not a photo I can open. Choose a JPEG, HEIC or PNG, or take a new photo.",
    "damaged_photo": "That photo is cut off or damaged. Send it again, or take a new one.",
    "slow_photo": "That photo took too long to open. Take a new one, or send a smaller copy.",
    "file_too_large": "That file is over 60 megabytes. Send a smaller copy, or take a new photo.",
    "too_many_pixels": "That photo has too many pixels. Lower the camera's resolution and take it again.",
    "photo_gone": "I no longer have that photo. Please send it again, or take it again.",
    "bad_photo": "Seesay broke down twice on this photo, and has given up. Take a new one.",
    "bad_question": "I could not make out the question. Send it as text, in a JSON field named question.",
    "question_too_long": "That question is over 1,000 characters. Shorten it and ask again.",
    "too_many_questions": "That is a lot of questions for one photo. Take it again to ask more.",
    "bad_answer": "An answer needs a word or a number, and at most 100 characters. Change it and try again.",
    "bad_options": "Give between 2 and 20 different options, then try again.",
    "bad_feedback": "Say whether the answer was right or wrong, then try again.",
    "nothing_to_mark": "That question has no answer to mark. Ask it again.",
    "no_room": "Seesay has no room for more donations, so the photo was not stored. Tell whoever runs it.",
    "not_stored": "Seesay could not save that change. Try again later, or tell whoever runs it.",
    "donation_gone": "Seesay no longer has that donation. There is nothing more to do.",
    "silence": "I didn't hear any words. Hold the phone closer and try again, or type your question.",
    "bad_recording": "I could not play that recording. Try again, or type your question.",
    "recording_too_long": "That recording is over 30 seconds. Ask a shorter question.",
    "not_heard": "Seesay did not manage to listen. Try again, or type your question.",
    "no_voice": "This Seesay cannot listen. Type your question, or use your keyboard's dictation.",
    "code_needed": "Seesay needs its access code. Reload the page to enter it.",
    "wrong_code": "That is not the access code. It has 12 digits. Check it and try again.",
    "too_many_guesses": "That was too many wrong codes. Wait ten minutes, then try again.",
    "bad_top": "Ask for between 1 and 1,000 possible answers.",
    "bad_request": "I could not make out that request. Reload the page and try again.",
    "not_found": "There is nothing at this address. Go back to the start page.",
    "wrong_method": "This address does not take that kind of request. Go back to the start page.",
    "cross_site": "That request came from another site. Open Seesay itself and try again.",
    "wrong_host": "Seesay does not go by that name. Ask whoever runs it to add the name to SEESAY_HOSTS.",
    "too_much": "You have a lot waiting already. Wait for those answers, then try again.",
    "too_fast": "You are sending a lot at once. Wait a little, then try again.",
    "busy": "Seesay is busy. Wait a few seconds, then try again.",
    "full": "Seesay is holding as many photos as it can. Wait a minute, then try again.",
    "unavailable": "Seesay is not available just now. Wait a few seconds, then try again.",
    "not_ready": "Seesay is not ready to answer yet. Wait a few seconds, then try again.",
    "no_answer": "Seesay did not manage to answer. Please ask again.",
    "lost": "Seesay has lost your question. Please send it again.",
    "stopping": "Seesay was stopped before it could answer. When it is back, please send it again.",
    "short_of_memory": "Seesay ran out of memory. Try again soon, and tell whoever runs it.",
    "not_private": "Seesay is not set up safely, so it has not taken this. Tell whoever runs it.",
    "server_error": "Something went wrong in Seesay. Please try again.",
}

ADVICE = {
    "dark": "The photo is too dark. Turn on a light and try again.",
    "bright": "The photo is washed out. Turn away from the light and try again.",
    "covered": "The photo shows almost nothing. Check that the lens is clear, move back and try again.",
}
BLURRED = "The photo is blurred. Move back a little, hold still and try again."
GLARE = "There is glare on the photo. Tilt it away from the light and try again."
PARTLY_COVERED = "Something covers part of the lens. Move your fingers away from it and try again."
RUNS_OFF = {
    "left": "The text runs off the left edge. Move the phone to the left and try again.",
    "right": "The text runs off the right edge. Move the phone to the right and try again.",
    "top": "The text runs off the top edge. Move the phone up and try again.",
    "bottom": "The text runs off the bottom edge. Move the phone down and try again.",
}
LIGHT = {
    "dim": "The light is too dim to judge color. Turn on a light, or try near a window.",
    "tinted": "The light may be too tinted to judge color. Try in daylight, with white paper beside it.",
    "off": "The light may be tinted. Try in daylight to be sure.",
}
DOUBTS = {
    "way_up": "I don't know which way up it is. Take it again with some words in view.",
    "not_whole": "Part of the line may be out of sight. Turn it a little, move back and try again.",
    "unclear": "I can't read it clearly enough. Move closer, hold still and try again.",
    "unmeasured": "This Seesay uses a model whose reading has not been measured.",
    "too_much": "There are too many doses to check at once. Take just the part you need.",
}

TURN_IT = "Turn it around and take another photo, or ask a person."
NOT_SEEN = f"I don't see that on this side, but it may still be there. {TURN_IT}"
NOT_SEEN_SAFETY = (
    "I don't see that on this side, and a photo can't show that it's safe. Ask someone you trust."
)
NO_CROSSING = "A photo can't show that the way is safe. Ask someone nearby."
OTHER_SIDES = "There may be more on other sides."
NO_TEXT = "I don't see any text I can read."
HARD_TO_READ = "Much of the text is unclear. Move closer, hold still and try again."
ANOTHER_PHOTO = "Try another photo, or ask a person."
MOVE_CLOSER = "The print is too small to read. Move closer and try again."
CUT_OFF = "(cut off)"
HAVE_IT_CHECKED = "Have someone check."
NO_BARCODE = "I don't see a barcode that I can read."
OR_NAVY = "It could be navy."
NO_PAIR = "Lay the two side by side on a plain surface and try again."
NO_NAME = "I can't read a name on it, and I won't guess about medicine. Ask a pharmacist."
CAUTION = "Check with a pharmacist if in doubt."
ASK_PHARMACIST = "Or ask a pharmacist."
UNREAD_DOSE = "(a dose that I can't read for certain)"
SOME_UNREAD = "There is more that I can't read."
NOT_SURE = "Not sure."
NOT_SURE_OF_WORDS = "Not sure of every word."
NOT_SURE_OF_DETAILS = "Not sure of the details."
NOT_SURE_OF_ALL = "Not sure of all of it."
ORDINALS = ("First:", "Second:", "Third:")
ASK_THE_REST = "Ask the rest one at a time."

CANNOT_READ = "That needs reading, and reading is unavailable. Ask a person, or use a text reader."
MEDICINE = "Reading is unavailable, and I won't guess about medicine. Ask a pharmacist or someone you trust."
HAZARD = "I won't guess about safety, and reading is unavailable. Ask someone you trust."
NOT_ENGLISH = "I did not understand the question. Ask it in plain English words."
ASK_OPENLY = "Try a question that starts with what, or ask a person."
NO_IDEA = "Try another photo or a simpler question, or ask a person."

NO_CHOOSING = (
    "I won't choose between options on doses or safety. Ask it as a plain question, or ask a person."
)
TOO_ALIKE = "Some of those options are too short or too alike for me. Put them in other words."
NONE_OF_THOSE = "It doesn't look like any of those."
NONE_READ = "I can't read which of those it is."

DEFAULT_QUESTION = "What is this?"

PLACES = (
    *("upper left", "top", "upper right"),
    *("left", "middle", "right"),
    *("lower left", "bottom", "lower right"),
)
EVERYWHERE = "whole photo"

STOPPED = "Stopped."

# A {} is filled in by the page.
PAGE = {
    "default_question": DEFAULT_QUESTION,
    "detailed_question": "What is this? Describe it.",
    "read_question": "Read the text",
    "sending": "Sending and checking the photo.",
    "trying_again": "The photo did not get through. Trying again.",
    "ask_anyway": "Or ask anyway.",
    "photo_ready": "Photo ready. Ask your question.",
    "not_checked": "I have the photo, but could not check it. Take it again.",
    "not_a_picture": "There is no photo in that. Take or choose one.",
    "waiting": "Still working on it.",
    "place": "Seesay is busy. You are number {} in the line.",
    "restarting": "The part of Seesay that answers is not running just now. I'm still waiting for it.",
    "offline": "I can't reach Seesay. Check your connection, then try again.",
    "photo_lost": "The page was closed before the photo arrived. Please take it again.",
    "restored": "I still have your photo. Ask again, or add a new one.",
    "stopped": STOPPED,
    "deleted": "The photo and its answers are deleted.",
    "not_deleted": "I can't reach Seesay, so the photo is not deleted yet. I will keep trying.",
    "copied": "Copied.",
    "not_copied": "I could not copy it. Select the answer's text and copy that.",
    "no_answer_yet": "There is no answer yet.",
    "page": "Page or side {}",
    "confidence": "{} chance of being right.",
    "unanswerable": "no answer from this photo",
    "nearly_all": "over 99%",
    "under_one_percent": "under 1%",
    "barcode": "It has a barcode, which you can name.",
    "barcode_named": "You named this: {}.",
    "name_saved": "Saved. I'll say {} when I see this barcode.",
    "name_removed": "This barcode has no name now.",
    "not_saved": "This browser does not let me keep that.",
    "for_a_person": "Can you help me with this photo? {}",
    "cannot_share": "This browser cannot share a photo. Send it from your photos or messages app.",
    "listening": "Speak your question.",
    "transcribing": "Working out what you said.",
    "heard": "I heard: {}",
    "needs_https": "This needs a secure address. Open Seesay at an address that starts with https.",
    "microphone_denied": "I'm not allowed to use the microphone. Allow it in the browser's settings.",
    "no_microphone": "I can't find a microphone that works. Type your question instead.",
    "allow": "Allow it when the browser asks.",
    "camera_denied": "I'm not allowed to use the camera. Allow it in the browser's settings.",
    "no_camera": "I can't find a camera that works. Use Take photo or Choose photo.",
    "aim": "Viewfinder on. Point the phone, and I'll take the photo when it's steady.",
    "viewfinder_off": "Viewfinder off.",
    "too_dark": "Too dark.",
    "hold_still": "Hold still.",
    "nothing_in_view": "Nothing in view. Move back.",
    "text_in_view": "Text in view. Hold it there.",
    "steady": "Hold it there.",
    "no_voice_here": "This device has no voice of its own, so I can't speak aloud.",
    "which": "Which of these: {}?",
    "looked": "The quick guesses looked at the {}.",
    "pick_one": "Choose Right or Wrong first.",
    "marked": "Thank you. Only your mark is counted. The photo is not stored.",
    "marked_again": "Thank you. Your earlier donation stays until you withdraw it.",
    "donated": "Thank you. The photo is donated. You can withdraw it here, or from Your photos.",
    "donated_unkept": "It is donated. This browser keeps no receipt, so you can withdraw it only here.",
    "withdrawn": "The donation is withdrawn and erased.",
    "donation_stays": "The copy that you donated stays until you withdraw it.",
    "kept_stays": "The copy that you kept stays in Your photos.",
    "kept": "Kept on this device, with the answers so far. Find it in Your photos.",
    "cannot_keep": "I don't have the whole photo any more. Take it again to keep it.",
    "jeopardy": "Not sure. It may answer these. First: {}",
    "no_jeopardy": "I can't tell. The photo shows too little. Take it again.",
    "nothing_kept": "You have not kept any photos on this device.",
    "found_by_words": "Photos whose answers have those words: {}. They come first.",
    "found_by_look": "Not sure. No kept answer has those words. The likeliest by their look come first.",
    "not_found": "No kept answer has those words, and I could not compare the photos themselves.",
    "not_compared": "Not compared by look: {}.",
    "refreshed": "All your photos can now be found by their look.",
    "not_refreshed": "Some photos could not be updated.",
    "kept_on": "Kept {}",
    "donated_on": "Donated {}",
    "no_answers": "No questions were asked.",
    "maybe": "maybe {}",
    "marked_wrong": "You marked this wrong.",
    "corrected": "Your answer: {}.",
    "removed": "The photo is deleted from this device.",
    "voice_sample": "This is how I'll sound.",
}


def long_reading(first_line: str, words: int, paragraphs: int) -> str:
    parts = "1 paragraph" if paragraphs == 1 else f"{paragraphs} paragraphs"
    return f'It starts: "{first_line}". {words} words in {parts} follow on the page.'


def likeliest(option: str) -> str:
    return f"Not sure. Of those, maybe {option}. It could be none of them."


def too_close(one: str, other: str) -> str:
    return f"It could as well be {one} as {other}. {ANOTHER_PHOTO}"


def never_learned(option: str) -> str:
    return f'I have not learned what "{option}" looks like. Try plainer words, or ask a person.'


def runs_off_both(one: str, other: str) -> str:
    return f"The text runs off the {one} and {other} edges. Move the phone back and try again."


def or_upside_down(figure: str) -> str:
    return f"Upside down it would be {figure}."


def cannot_find(what: str) -> str:
    return f"I can't find {what}."


def reads(what: str, text: str) -> str:
    """Print is always marked as print, so that it cannot pass for Seesay's own words."""
    leads = {
        "line": "The line reads",
        "label": "The label reads",
        "all": "It reads",
        "some": "I can make out",
        "largest": "The largest print reads",
        "barcode": "The barcode reads",
        "qr": "The QR code reads",
    }
    return f'{leads[what]}: "{text}"' + ("" if text.endswith((".", "!", "?")) else ".")


def pair(first: str, second: str, side_by_side: bool, alike: bool) -> str:
    if alike:
        return f"Not sure. They look the same color: {first}."
    one, other = ("on the left", "on the right") if side_by_side else ("at the top", "at the bottom")
    if first == second:
        return f"Not sure. They look like different shades of {first}."
    return f"Not sure. They look different: {first} {one} and {second} {other}."


def sure(answer: str) -> str:
    keeps_its_case = any(map(str.isdigit, answer.partition(" ")[0]))  # As a password must.
    return f"{answer if keeps_its_case else answer[:1].upper() + answer[1:]}."


def unsure(answer: str) -> str:
    return f"Not sure. Maybe {answer}."


def cannot_tell(reason: str) -> str:
    return f"I can't tell. {reason}"


class Refusal(Exception):
    """Something that Seesay will not or cannot do, with a sentence that says what to do next."""

    def __init__(self, code: str) -> None:
        super().__init__(REFUSALS[code])
        self.code = code
