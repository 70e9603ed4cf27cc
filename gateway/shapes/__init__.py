"""The JSON that other programs are given, described for OpenAPI and MCP. These models build none of it."""

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema


class Schemas(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False  # it would only repeat the field's name


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True, use_attribute_docstrings=True)


class Done(Reply):
    detail: str
    """What was done, and what remains."""
