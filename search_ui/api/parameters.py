"""What each endpoint takes. These classes both check a request and describe it in OpenAPI."""

from datetime import date
from typing import Annotated, Any, Literal

from fastapi import Request
from msgspec.structs import replace
from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from blogspider.model.verdicts import Ruling
from search_ui import news
from search_ui.api.console import Repair, Upload
from search_ui.search import DEFAULT_RANKER, MAX_DEPTH, MAX_QUERY_LENGTH, MAX_SIZE, Ranker, Search
from search_ui.search.recommendations import MAX_FOLLOWED
from search_ui.sites import PAGE_SIZE, Group

Format = Literal["json", "atom", "opml"]
# A feed reader polls seldom, and a subscription list should be whole.
DEFAULT_SIZES: dict[Format, int] = {"json": 10, "atom": 50, "opml": MAX_SIZE}
MAX_ADDRESS_LENGTH = 2048
MAX_SITES = 2000
MAX_TOPICS = 20
MAX_LISTED = 10_000  # As far as the engine pages.


def _day(text: str) -> date:
    """Pydantic's own reading would take a bare number for seconds since 1970."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError("Write a date as 2024-05-31") from None


Day = Annotated[date, BeforeValidator(_day)]
Address = Annotated[str, Field(max_length=MAX_ADDRESS_LENGTH)]
Language = Annotated[str, BeforeValidator(str.lower), Field(pattern="^[a-z]{2,3}$")]


class Parameters(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value for name, value in given.items() if str(value).strip()}


class Words(Parameters):
    q: str = Field(
        max_length=MAX_QUERY_LENGTH, description='Words, "a phrase", -word, site:host or like:blog.'
    )


class Filters(Parameters):
    ranker: Ranker = Field(DEFAULT_RANKER, description="How blogs are ordered.")
    language: Language | None = Field(None, description="An ISO 639 code, such as ko or en.")
    since: Day | None = Field(None, description="Only posts from this day on.")
    until: Day | None = Field(None, description="Only posts up to and including this day.")
    active: bool = Field(False, description="Only blogs with a post in the last year.")

    @field_validator("until")
    @classmethod
    def _in_order(cls, until: date | None, info: ValidationInfo) -> date | None:
        if until and (since := info.data.get("since")) and until < since:
            raise ValueError("The end comes before the start, `since`")
        return until

    def search_for(self, q: str, page: int = 1, size: int = 10) -> Search:
        return Search(q, self.ranker, page, size, self.language, self.since, self.until, self.active)


class Filtered(Filters, Words):
    def search(self, page: int = 1, size: int = 10) -> Search:
        return self.search_for(self.q, page, size)


class Paged(Filtered):
    format: Format = Field("json", description="atom gives the newest matching posts, and opml the blogs.")
    size: int | None = Field(
        None, ge=1, le=MAX_SIZE, description=f"Results a page. Defaults: {DEFAULT_SIZES}."
    )
    mentions: bool | None = Field(
        None, description="Whether to list blogs that only mention the topic. Default: yes, but only in JSON."
    )
    explain: bool = Field(False, description="Give the parts of each blog's score.")
    page: int = Field(1, ge=1, description=f"page × size is at most {MAX_DEPTH}.")

    @field_validator("page")
    @classmethod
    def _within_reach(cls, page: int, info: ValidationInfo) -> int:
        if page * (info.data.get("size") or DEFAULT_SIZES[info.data.get("format", "json")]) > MAX_DEPTH:
            raise ValueError(f"Only the first {MAX_DEPTH} results can be paged through")
        return page

    def paged_search(self) -> Search:
        search = self.search(self.page, self.size or DEFAULT_SIZES[self.format])
        mentions = self.format == "json" if self.mentions is None else self.mentions
        return replace(search, mentions=mentions, explain=self.explain)


class Queries(Parameters):
    q: list[Annotated[str, Field(max_length=MAX_QUERY_LENGTH)]] = Field(
        max_length=news.MAX_TOPICS, description="A search. Repeat it for several topics."
    )


class Recent(Filters, Queries):
    format: Format = Field("json", description="atom gives the posts, and opml the blogs that fit.")
    days: int = Field(news.DEFAULT_DAYS, ge=1, le=news.MAX_DAYS, description="How far back to look.")
    size: int | None = Field(
        None, ge=1, le=news.MAX_POSTS, description=f"Posts a topic. Defaults: {news.DEFAULT_SIZES}."
    )


class PostSearch(Paged):
    q: str = Field("", max_length=MAX_QUERY_LENGTH, description="As in a blog search. Optional with `blog`.")
    blog: Address | None = Field(None, description="Only posts of the blog at this address.")
    sort: Literal["relevance", "newest"] = Field("relevance", description="The order of the posts.")


class Prefix(Filtered):
    q: str = Field("", max_length=MAX_QUERY_LENGTH, description="What has been typed so far.")


class TopicChoice(Parameters):
    language: Language | None = Field(None, description="Only topics of blogs in this language.")
    size: int = Field(30, ge=1, le=100, description="How many topics.")


class BlogChoice(Parameters):
    url: Address = Field(description="The address of a blog, or of one of its posts.")


class HostChoice(Parameters):
    host: Address | None = Field(None, description="Draw the neighbourhood of this host or address.")


class SiteChoice(BaseModel):
    urls: list[Address] = Field(max_length=MAX_SITES, description="The home addresses of blogs.")
    format: Literal["json", "opml"] = Field("json", description="opml gives them as a subscription list.")


async def upload(request: Request) -> Upload:
    """The body as it is, whatever type it claims. `name` is the file's, for messages."""
    return Upload(request.query_params.get("name", "list"), await request.body())


class Recommending(Parameters):
    language: Language | None = Field(None, description="Only blogs in this language.")
    size: int = Field(20, ge=1, le=MAX_SIZE, description="How many blogs.")


class Examples(BaseModel):
    urls: list[Address] = Field(max_length=MAX_SITES, description="The addresses of blogs.")
    without: list[Address] = Field([], max_length=MAX_FOLLOWED, description="The keys of blogs to leave out.")
    size: int = Field(20, ge=1, le=MAX_SIZE, description="How many blogs.")


class Crawl(Parameters):
    follow_links: bool = False
    only_unknown: bool = False


class GroupChoice(Parameters):
    group: Group = "failing"
    find: str = Field("", max_length=100)
    page: int = Field(1, ge=1, le=MAX_LISTED // PAGE_SIZE)


class Discovery(BaseModel):
    topics: list[Annotated[str, Field(max_length=MAX_QUERY_LENGTH)]] = Field(max_length=MAX_TOPICS)
    language: Annotated[str, Field(pattern="^[a-z]{2,3}$")] | None = None


class Verdict(BaseModel):
    verdict: Ruling
    urls: list[Address] = Field(min_length=1, max_length=MAX_SITES)
    undo: bool = False


class Takedown(BaseModel):
    url: Address
    undo: bool = False


class RepairChoice(BaseModel):
    command: Repair
