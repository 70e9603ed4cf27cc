import pytest

from research.claims import Said, conflict

TALL = "The Tarn lighthouse is 41 metres tall."
FERRY = "The Oxney ferry carries 80 passengers."
BUILT = "The Tarn lighthouse was built in 1874."
OPEN = "The Tarn lighthouse is open to visitors."


def either_way(one, other, titles=("", "")):
    ours, theirs = Said(one, titles[0]), Said(other, titles[1])
    assert conflict(ours, theirs) == conflict(theirs, ours)
    return conflict(ours, theirs)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TALL, "A 2019 survey found that the Tarn lighthouse is 38 metres tall."),
        (TALL, "According to Trinity House, the height of the Tarn lighthouse is 38 m."),
        (TALL, "Standing 38 metres high, the Tarn lighthouse dominates the bay."),
        (TALL, "The Tarn lighthouse rises to a height of 170 feet, and was first lit in 1874."),
        (TALL, "The harbour office puts the height of the Tarn lighthouse at thirty-eight metres."),
        (FERRY, "The Oxney ferry has a capacity of 95 passengers."),
        (BUILT, "Construction of the Tarn lighthouse was completed on 3 May 1881."),
        ("Oxney has a population of 12,000.", "About 15,000 people live in Oxney."),
        (OPEN, "The Tarn lighthouse is not open to visitors, the council says."),
        ("Der Leuchtturm Tarn ist 41 Meter hoch.", "Die Höhe des Leuchtturms Tarn beträgt 38 Meter."),
        ("يبلغ ارتفاع منارة تارن 41 مترا.", "وفقا لمسح حديث، يصل ارتفاع منارة تارن إلى 38 مترا."),
        ("塔恩灯塔高41米。", "根据最新测量，塔恩灯塔高38米。"),
    ],
)
def test_a_disagreement_is_found_in_other_words(one, other):
    assert either_way(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TALL, "The Tarn lighthouse is 135 feet high."),
        (TALL, "The Tarn lighthouse is about 40 metres tall."),
        (TALL, "The Tarn lighthouse is over 35 metres tall."),
        (TALL, "The Tarn lighthouse is 12 metres wide."),
        (TALL, "The Tarn lighthouse is not 38 metres tall."),
        (TALL, "The Holm lighthouse is 29 metres tall."),
        (TALL, "The lantern of the Tarn lighthouse is 3 metres tall."),
        (TALL, "Before 1950, the Tarn lighthouse was 38 metres tall."),
        (TALL, "The Tarn lighthouse was 38 metres tall in 1900."),
        (TALL, "The Tarn lighthouse is 12 metres taller than Holm."),
        ("At 41 metres tall, Tarn is a landmark.", "At 29 metres tall, Holm is a landmark."),
        (FERRY, "The Oxney ferry carries 40 passengers in winter."),
        (FERRY, "The Oxney ferry carries 12 cars."),
        (BUILT, "The Tarn lighthouse was built in May 1874."),
        (BUILT, "The Tarn lighthouse was automated in 1952."),
        ("Tarn was lit (3 May 1874).", "Tarn was automated (9 June 1952)."),
        (OPEN, "The Tarn lighthouse is not open to visitors on Mondays."),
    ],
)
def test_what_can_both_be_true_is_no_contradiction(one, other):
    assert not either_way(one, other)


def test_a_title_says_what_a_sentence_without_a_name_is_about():
    assert either_way(TALL, "The lighthouse is 38 metres tall.", ("", "Tarn"))
    assert not either_way(TALL, "The lighthouse is 29 metres tall.", ("", "Holm"))
    assert not either_way(TALL, "The Holm lighthouse is 29 metres tall.", ("Tarn and Holm",) * 2)
    assert not either_way("The tower is 41 metres tall.", "The tower is 29 metres tall.", ("Tarn", "Holm"))
