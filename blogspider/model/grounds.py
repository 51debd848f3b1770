"""Why a blog or a host was judged as it was. The trust job writes these, and the search page reads them."""

import msgspec


class Ground(msgspec.Struct):
    """`text` says it in English. `kind` and `values` let a page say it in another language."""

    kind: str
    values: dict[str, int | str]
    text: str
