"""The questions that Seesay itself offers. They are written here, and not drawn from training data,
whose questions can be private, rude, or about things that are not in the photo."""

SUGGESTIONS = {
    "Is this indoors or outdoors?": ["Is this indoors? yes", "Is this outside? yes"],
    "What kind of place is this?": [
        "What room is this? kitchen",
        "What room is this? bathroom",
        "What room is this? living room",
        "Where is this? beach",
        "Where is this? street",
    ],
    "What is happening here?": ["What are they doing? playing", "What sport is this? tennis"],
    "Is anyone in this photo?": ["What is the man wearing? shirt", "Is the woman smiling? yes"],
    "Are there any animals?": [
        "What animal is this? dog",
        "What animal is this? cat",
        "What animals are these? cows",
    ],
    "Is there any food?": ["What food is on the plate? sandwich", "What fruit is this? apple"],
    "Are there any vehicles?": ["What vehicle is this? bus", "What color is the car? white"],
    "Are there any plants?": ["What is in the vase? flowers", "Are there trees? yes"],
    "Is there any writing?": ["What does the label say? name", "What is written on the box? brand"],
    "Is there a screen?": ["Is the computer screen on? yes", "What device is this? phone"],
    "What is in the background?": [
        "What is in the background? mountains",
        "What is in the background? buildings",
    ],
    "Is it day or night?": ["Is it daytime? yes", "Is it night? yes"],
    "What is this made of?": ["What is this made of? wood", "What is this made of? plastic"],
    "What is this used for?": ["What is this object used for? cutting", "What is this item? bottle"],
    "What is the main colour?": ["What color is this? blue", "What color is this? red"],
    "What shape is this?": ["What shape is this? round", "What shape is this? square"],
}
"""Each makes sense of any photo and takes nothing in it for granted. With it are questions and
answers from the photos of which it is worth asking."""

QUESTIONS = (
    *SUGGESTIONS,
    *(
        f"{question.strip()}?"
        for question in """
        What is this? What colour is this? What animal is this? What kind of bird is this?
        What breed is the dog? How many animals are there? What is the animal doing?
        What is the animal eating? What colour is the animal? What is the animal lying on?
        How many people are there? What is the person doing? What is the person holding?
        What is the person wearing? What is the person riding? What is the person sitting on?
        What is on the person's head? What colour is the shirt? What colour is the jacket?
        What colour is their hair? What pattern is this? Is the person smiling? Is the person wearing glasses?
        Is the person wearing a hat? Is this a child or an adult? What sport is this?
        What game are they playing? What room is this? Where is this? What furniture is this?
        What appliance is this? What device is this? What colour are the walls? What is on the wall?
        What is on the table? What is on the floor? What is on the bed? What is on the desk?
        What is the floor made of? Is the room tidy? Is the light on? Is the door open? Is there a window?
        How many chairs are there? What food is this? What fruit is this? What vegetable is this?
        What meat is this? What drink is this? What meal is this? What is on the plate? What is in the bowl?
        What is in the glass? What topping is this? What utensil is this? What colour is the plate?
        How many pieces are there? Is this a dessert? What vehicle is this? What colour is the vehicle?
        How many vehicles are there? Is the vehicle moving? What is in the sky? What colour is the sky?
        What is the weather like? What season is it? Is it sunny? Is it raining? What is on the ground?
        What is in the water? What kind of building is this? Is this a city? What kind of tree is this?
        What kind of flower is this? What colour are the flowers? What is in the vase? What toy is this?
        What tool is this? What is in the middle of the photo? What is in front? How many are there?
        Is this old or new? Is this photo in colour
        """.split("?")
    ),
)
"""What Jeopardy chooses from. Here the person has supplied the answer, so a question may name a thing."""
