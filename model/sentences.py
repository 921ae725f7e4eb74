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
    "photo_gone": "I no longer have that photo. Please take it again.",
    "bad_question": "I could not make out the question. Send it as text, in a JSON field named question.",
    "question_too_long": "That question is over 1,000 characters. Shorten it and ask again.",
    "too_many_questions": "That is a lot of questions for one photo. Take it again to ask more.",
    "bad_top": "Ask for between 1 and 1,000 possible answers.",
    "bad_request": "I could not make out that request. Reload the page and try again.",
    "not_found": "There is nothing at this address. Go back to the start page.",
    "wrong_method": "This address does not take that kind of request. Go back to the start page.",
    "cross_site": "That request came from another site. Open Seesay itself and try again.",
    "too_fast": "You are sending a lot at once. Wait a little, then try again.",
    "busy": "Seesay is busy. Wait a few seconds, then try again.",
    "full": "Seesay is holding as many photos as it can. Wait a minute, then try again.",
    "unavailable": "Seesay is not available just now. Wait a few seconds, then try again.",
    "not_ready": "Seesay is not ready to answer yet. Wait a few seconds, then try again.",
    "no_answer": "Seesay did not manage to answer. Please ask again.",
    "server_error": "Something went wrong in Seesay. Please try again.",
}

ADVICE = {
    "dark": "The photo is too dark. Turn on a light and try again.",
    "bright": "The photo is washed out. Turn away from the light and try again.",
    "covered": "The photo shows almost nothing. Check that the lens is clear, move back and try again.",
}

CANNOT_READ = "That needs reading, and reading is unavailable. Ask a person, or use a text reader."
MEDICINE = "Reading is unavailable, and I won't guess about medicine. Ask a pharmacist or someone you trust."
HAZARD = "I won't guess about safety, and reading is unavailable. Ask someone you trust."
NOT_ENGLISH = "I did not understand the question. Ask it in plain English words."
ASK_OPENLY = "Try a question that starts with what, or ask a person."
NO_IDEA = "Try another photo or a simpler question, or ask a person."

DEFAULT_QUESTION = "What is this?"

PAGE = {
    "default_question": DEFAULT_QUESTION,
    "sending": "Sending the photo.",
    "photo_ready": "Photo ready. Ask your question.",
    "waiting": "Still working on it.",
    "offline": "I can't reach Seesay. Check your connection, then try again.",
    "unanswerable": "no answer from this photo",
    "under_one_percent": "under 1%",
}


def sure(answer: str) -> str:
    return f"{answer[:1].upper()}{answer[1:]}."


def unsure(answer: str) -> str:
    return f"Not sure. Maybe {answer}."


def cannot_tell(reason: str) -> str:
    return f"I can't tell. {reason}"


class Refusal(Exception):
    """Something that Seesay will not or cannot do, with a sentence that says what to do next."""

    def __init__(self, code: str) -> None:
        super().__init__(REFUSALS[code])
        self.code = code
