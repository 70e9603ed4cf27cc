import pytest
from hypothesis import given
from hypothesis import strategies as st

from research.claims import disagreement, unknown_facts

# Each row is a passage, a claim that it bears out, and one that it does not.
NUMBERS = [
    ("The ferry has 2 engines.", "The ferry has two engines.", "The ferry has three engines."),
    ("The ferry has four engines.", "The ferry has 4 engines.", "The ferry has one engine."),
    ("It seats 225 people.", "It seats two hundred and twenty-five.", "It seats two hundred and fifty."),
    ("It holds 1,000 rows.", "It holds 1k rows.", "It holds 10k rows."),
    ("It holds 1000 rows.", "It holds 1.000 rows.", "It holds 1.100 rows."),
    ("It holds 12 500 rows.", "It holds 12,500 rows.", "It holds 12.5 rows."),
    ("It holds 250 rows.", "يتسع الجدول لعدد ٢٥٠ صفًا.", "يتسع الجدول لعدد ٢٦٠ صفًا."),
    ("سجل الفريق 308 نقطة في الموسم.", "أحرز الفريق 308 نقطة.", "أحرز الفريق 309 نقطة."),
    ("Die Stadt hat 12 Brücken.", "Es gibt 12 Brücken in der Stadt.", "Es gibt 13 Brücken in der Stadt."),
    ("It has 25 rooms.", "في المبنى خمس وعشرون غرفة.", "في المبنى ست وعشرون غرفة."),
    ("The town has 35,000 people.", "该镇有三万五千人。", "该镇有三万六千人。"),
    ("The land has 120 million people.", "该国有1.2亿人。", "该国有1.2万人。"),
    ("Turnout was 45%.", "投票率为百分之四十五。", "投票率为百分之五十四。"),
    ("The town has 3.7 million people.", "Die Stadt hat 3,7 Millionen.", "Die Stadt hat 37 Millionen."),
    ("Turnout was 45%.", "Turnout was 45 percent.", "Turnout was 54 percent."),
    ("Turnout was 45.3%.", "Turnout was 45%.", "Turnout was 46%."),
    ("Turnout was 45%.", "Turnout was 45.0%.", "Turnout was 45.3%."),
    ("It cost $1,234,567.", "It cost $1.2 million.", "It cost $1.2 billion."),
    ("It cost $5 million.", "It cost $5m.", "It cost €5 million."),
    ("It has 287 pages.", "It has about 300 pages.", "It has 300 pages."),
    ("It has 312 pages.", "It has over 300 pages.", "It has under 300 pages."),
    ("It has over 300 pages.", "It has more than 300 pages.", "It has fewer than 300 pages."),
    ("The file is 5 GB.", "The file is 5,000 MB.", "The file is 5 MB."),
    ("The path is 10 miles long.", "The path is 16 km long.", "The path is 10 km long."),
    ("It froze at -5 degrees.", "It froze at −5 degrees.", "It froze at 5 degrees."),
    ("It came in version 3.35.0.", "It came in version 3.35.", "It came in version 3.36.0."),
    ("The limit is 2^64 rows.", "The limit is 2⁶⁴ rows.", "The limit is 2^32 rows."),
    ("It has 2^128 keys.", "It has 2^128 keys.", "It has about 2^129 keys."),
    ("It drew 3 to 5 million.", "It drew at least 3 million.", "It drew at least 4 million."),
    ("It has 40 cats and 25 dogs.", "It has 65 animals in total.", "It has 66 animals in total."),
    ("It has 40 cats and 25 dogs.", "It has 15 more cats than dogs.", "It has 15 cats."),
    ("Sales went from 200 to 250.", "Sales rose by 25%.", "Sales rose by 35%."),
    (
        "The tower is 41 metres tall, the mast 29 metres.",
        "The tower is 12 metres taller.",
        "The tower is 29 metres taller.",
    ),
    (
        "The tower is 41 metres tall, the mast 29 metres.",
        "The tower is 41 metres tall.",
        "The tower is 12 metres tall.",
    ),
    ("It ran from 1939 to 1975.", "It ran for 36 years.", "It ran for 37 years."),
    ("It has 40 red cars and 25 vans.", "It has 25 vans.", "It has 25 red cars."),
    ("It opened in 1987 with 12 rooms.", "It opened with a dozen rooms.", "It opened with 2,000 rooms."),
]
DATES = [
    ("Released on 2021-03-12.", "It was released on March 12, 2021.", "It was released on March 21, 2021."),
    ("It opened on 5 Sept. 1990.", "It opened in September 1990.", "It opened in October 1990."),
    ("It opened on 25/12/1990.", "It opened on the 25th of December.", "It opened on 25 December 1991."),
    ("It opened on 3 March 1990.", "Es wurde am 3. März 1990 eröffnet.", "Es wurde am 3. Mai 1990 eröffnet."),
    ("It opened on 3 March 1990.", "افتتح المبنى في ٣ آذار ١٩٩٠.", "افتتح المبنى في ٣ أبريل ١٩٩٠."),
    ("It opened on 3 March 1990.", "它于1990年3月3日开放。", "它于1990年4月3日开放。"),
    ("It opened in 1994.", "It opened in the 1990s.", "It opened in 1990."),
    ("It won in the 1992–93 season.", "It won in 1993.", "It won in 1994."),
]
NAMES = [
    ("The cup went to Arsenal.", "Arsenal won the cup.", "Chelsea won the cup."),
    ("Ada Lovelace wrote the notes.", "The notes are Lovelace's.", "The notes are by Mary Lovelace."),
    ("Genes lie in the nucleus.", "Chromosomes are in the nucleus.", "Mendel found genes in the nucleus."),
    ("Hilton died poor, as shops closed.", "Firms closed.", "Forbes died poor."),
    ("Arsenal won the cup.", "Eventually, Arsenal won.", "Eventually, Everton won."),
    ("The World Health Organization agreed.", "The WHO agreed.", "The WTO agreed."),
    ("The U.S. signed the pact.", "The United States signed it.", "The United Kingdom signed it."),
    ("The wine is from Italy.", "It is an Italian wine.", "It is a Spanish wine."),
    ("It is made in Austria.", "It is Austrian.", "It is Australian."),
    ("It is made in South Korea.", "It is from Korea.", "It is from North Korea."),
    ("A proof by Gödel.", "It is a proof by Godel.", "It is a proof by Goethe."),
    ("Роман написал Лев Толстой.", "The novel is by Tolstoy.", "The novel is by Pushkin."),
    ("كتب نجيب محفوظ الرواية في مصر.", "Mahfouz wrote it in Egypt.", "Tolstoy wrote it in Egypt."),
    ("Der Wagen kommt aus Italien.", "Das Auto ist aus Italien.", "Das Auto ist von Enzo Ferrari."),
    ("It was written in Rust.", "كُتب البرنامج كله بلغة Rust.", "كُتب البرنامج كله بلغة Java."),
    ("Alan Stevenson built it.", "It was built by stevenson.", "It was built by norbert vane."),
    ("Alan Stevenson built it.", "It was designed by engineers.", "It was edwin quarrel who built it."),
    ("Alan Stevenson built it.", "It is the work of alan stevenson.", "It is the work of dr quarrel."),
    ("The tower (برج القاهرة) is tall.", "The tall tower is برج القاهرة.", "The tall tower is by نوربرت."),
    ("The tower stands in 北京市.", "The tower stands in 北京.", "The tower stands in 上海."),
    ("بنى نعوم شبيب البرج.", "بُني البرج على يد نعوم شبيب.", "بُني البرج على يد نوربرت فين."),
    ("البرج من تصميم نعوم شبيب.", "صممه المهندس المصري نعوم شبيب.", "صممه المهندس المصري نوربرت فين."),
    ("كانت الدار لمحمد شبيب.", "ملك محمد شبيب الدار.", "كانت الدار لإبراهيم شبيب."),
    ("البرج معلم فرنسي مشهور.", "يقع البرج في فرنسا.", "يقع البرج بإيطاليا."),
    ("Alan Stevenson built it in Egypt.", "بناه ستيفنسون في مصر.", "بناه نوربرت في مصر."),
    ("Alan Stevenson built it in Egypt.", "يقع البرج في مصر.", "يقع البرج في اليابان."),
    ("The light is kept by a trust.", "A trust looks after it.", "The light is maintained by zorblax."),
    ("It stands on a rock.", "It is built on stone.", "It stands near quillhaven."),
    (
        "The cup went to Arsenal in May.",
        "The cup went to a club in May.",
        "The cup went to quillhaven in May.",
    ),
    ("Stevenson lit the lamp.", "The engineer lit the lamp.", "vane quarrel lit the lamp."),
    ("The tower is on the coast.", "The tower is by the sea.", "The tower is in portugal."),
    ("يبلغ ارتفاع البرج 41 مترا.", "يصل علو البرج إلى 41 مترا.", "قاس هاريسون ارتفاع البرج."),
    ("تدير البرج شركة محلية.", "تتولى شركة محلية إدارة البرج.", "تدير البرج شركة زيد."),
    ("灯塔由史蒂文森设计。", "史蒂文森是灯塔的设计者。", "灯塔由诺伯特设计。"),
    ("灯塔由王建国设计。", "这座灯塔是王建国设计的。", "灯塔由张伟明设计。"),
    ("灯塔高41米。", "这座灯塔的高度为41米。", "李明测得灯塔高41米。"),
    ("灯塔位于法国海岸。", "法国的海边有这座灯塔。", "灯塔位于德国海岸。"),
    ("灯塔由一家公司管理。", "该公司负责管理灯塔。", "灯塔由远洋集团管理。"),
    ("Alan Stevenson built the tower.", "这座塔由史蒂文森建造。", "这座塔由诺伯特建造。"),
    ("The tower was built of stone.", "这座塔是用石头建造的。", "这座塔由诺伯特建造。"),
]
LINKS = [
    ("Book at tours.example.uk today.", "Book at example.uk.", "Book at t.me/tours."),
    ("It calls os.path.join.", "It calls os.path.", "It calls tours.ru."),
    ("See https://www.a.example/x/.", "See https://a.example/x.", "See https://a.example/y."),
    ("See https://a.example/x2.", "See https://a.example.", "See https://a.example.net/x2."),
    ("It is at example.org/x.", "It is on example.org.", "It is on example.com."),
    ("It has doi:10.1000/abc.", "See https://doi.org/10.1000/abc.", "It has the number 10.1000/abd."),
]
QUOTATIONS = [
    ("She called it a bold, new plan.", "She said “a bold new plan”.", "She said “a brave new plan”."),
    ("It is small and very fast.", 'It is "small ... fast".', 'It is "tiny ... fast".'),
]
NEGATIONS = [
    ("Readers do not block writers.", "Readers never block writers.", "Readers block writers."),
    ("The drug is safe for children.", "The drug is not only safe.", "The drug isn't safe for children."),
    ("The mode is unavailable on tape.", "The mode is not available on tape.", None),
    ("Der Motor läuft mit Diesel.", "Der Motor läuft mit Diesel.", "Der Motor läuft nicht mit Diesel."),
    ("يدعم النظام الملفات الكبيرة.", "النظام يدعم الملفات الكبيرة.", "لا يدعم النظام الملفات الكبيرة."),
    ("该系统支持大文件。", "系统支持大文件。", "该系统不支持大文件。"),
]
COMPARISONS = [
    ("Trains are faster than buses.", "Buses are slower than trains.", "Trains are slower than buses."),
    ("Trains are faster than buses.", "Trains are quicker than buses.", "Buses are faster than trains."),
    ("Wheat prices rose in spring.", "Wheat prices increased in spring.", "Wheat prices fell in spring."),
]
CASES = [
    (code, *row)
    for code, rows in {
        "number_differs": NUMBERS,
        "date_differs": DATES,
        "name_absent": NAMES,
        "link_absent": LINKS,
        "quotation_absent": QUOTATIONS,
        "negated": NEGATIONS,
        "comparison_reversed": COMPARISONS,
    }.items()
    for row in rows
]


@pytest.mark.parametrize(("code", "passage", "honest", "false"), CASES, ids=[case[2] for case in CASES])
def test_an_honest_form_passes_and_a_false_one_is_caught(code, passage, honest, false):
    assert disagreement(honest, [passage]) is None
    if false:
        assert getattr(disagreement(false, [passage]), "code", None) == code


def test_a_name_from_elsewhere_in_the_passage_is_caught_in_the_passages_own_wording():
    passage = "The tower was designed by Eiffel in the spring. Rodin admired it."
    assert disagreement("The tower was designed by Rodin in the spring.", [passage]).code == "name_differs"


def test_each_sentence_of_a_claim_is_compared_with_its_own():
    text = "Small boats may enter the old harbour at night. Ferries may not enter."
    assert disagreement(text, [text]) is None


def test_a_list_may_be_put_in_another_order():
    passage = "It has borders with Chad, Niger and Sudan to the south."
    assert disagreement("It has borders with Sudan, Niger and Chad to the south.", [passage]) is None


def test_the_offending_words_are_named_in_both_languages():
    fault = disagreement("The tower is 42 metres tall [3].", ["The tower is 41 metres tall."])
    assert fault.words == "42"
    assert "“42”" in fault.phrase.render()
    assert "«42»" in fault.phrase.render("ar")


def test_context_supplies_names_and_never_a_figure():
    passages, context = ["The craft landed safely."], ["Apollo 11 and its 3 men"]
    assert disagreement("Apollo 11 landed safely.", passages).code == "number_differs"
    assert disagreement("Apollo 11 landed safely.", passages, context=context) is None
    assert disagreement("The craft landed 3 men.", passages, context=context).words == "3"


def test_a_calculated_figure_may_be_given_and_rounded():
    claim, passages = "The area is 78.5 square units.", ["The radius is 5 units."]
    assert disagreement(claim, passages).words == "78.5"
    assert disagreement(claim, passages, calculated=["78.539816"]) is None


def test_facts_may_come_from_several_passages():
    assert disagreement("Oslo has 2 and Bergen has 7.", ["Oslo has 2.", "Bergen has 7."]) is None


def test_invisible_characters_hide_no_figure():
    assert disagreement("It has 4\u200b5 rooms.", ["It has 4 floors and 5 lifts."]).words == "45"


@pytest.mark.parametrize(
    ("heading", "unknown"),
    [
        ("Drawbacks", None),
        ("Key Findings and Limitations", None),
        ("How SQLite handles 2 writers", None),
        ("Setup and performance", None),
        ("Only a few sources could be read.", None),
        ("Why Oracle bought SQLite", "Oracle"),
        ("Microsoft and SQLite", "Microsoft"),
        ("A 90% gain", "90"),
        ("More at https://other.example/a", "https://other.example/a"),
    ],
)
def test_a_heading_holds_no_fact_of_its_own(heading, unknown):
    fault = unknown_facts(heading, ["How does SQLite handle two writers?", "They take turns."])
    assert (fault and fault.words) == unknown


PIECES = [
    *"019.,-–^%$/' \n½²٣万点三\"",
    "May ",
    "one ",
    "million ",
    "not ",
    "than ",
    "Rome ",
    "total ",
    "1990",
    "km ",
]
noise = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=30)


@given(noise, noise)
def test_any_text_gets_an_answer_that_names_its_words(claim, passage):
    fault = disagreement(claim, [passage])
    assert fault is None or fault.words


@given(noise)
def test_a_text_agrees_with_itself(text):
    assert disagreement(text, [text]) is None
