from acquisition.documents import Document
from acquisition.extraction.reading import read

PROSE = (
    "The tide rises twice a day along this coast, and the harbour master posts the times each morning. "
    "Boats that draw more than two metres wait outside the bar until the flood has run for three hours."
)


def outcome(content, name="file", content_type=None):
    return read(
        content.encode() if isinstance(content, str) else content, content_type=content_type, name=name
    )


def document(content, name="file", content_type=None):
    result = outcome(content, name, content_type)
    assert isinstance(result, Document), result
    return result


def html(body, head=""):
    return f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"


def page(body, head="", url="https://site.example/docs/a.html"):
    return document(html(body, head), url, "text/html")


def shapes(result):
    return [(block.kind, block.text) for block in result.blocks]


def pdf(*pages, title=""):
    """Each page is a list of (font, size, x, y, text). The fonts are R, B for bold and M for monospaced."""
    faces = {"R": "Helvetica", "B": "Helvetica-Bold", "M": "Courier"}
    fonts = "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{face}>>" for key, face in faces.items())
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append(f"<</Title({title})>>")
    for lines in pages:
        stream = "\n".join("BT /{} {} Tf {} {} Td ({}) Tj ET".format(*line) for line in lines)
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<<{fonts}>>>>>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R>>\nstartxref\n{len(file)}\n%%EOF"
    return (file + table + trailer).encode()
