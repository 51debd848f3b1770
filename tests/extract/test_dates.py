from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blogspider.extract.dates import Calendar, date_in_path
from tests.extract.sites import NOW


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2023년 2월 10일 오후 3시 30분", "2023-02-10T15:30:00+09:00"),
        ("2023년 2월 10일 금요일 오전 12:05", "2023-02-10T00:05:00+09:00"),
        ("2025. 11. 24. 13:30", "2025-11-24T13:30:00+09:00"),
        ("2025.08.09. (토)", "2025-08-09"),
        ("24.03.05", "2024-03-05"),
        ("2월 10, 2023", "2023-02-10"),
        ("3시간 전", "2026-03-10T12:00:00+09:00"),
        ("20201130020147", "2020-11-30T02:01:47+09:00"),
    ],
)
def test_korean_dates(written, meant):
    assert Calendar(NOW, korean=True).value(written) == meant


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Fri, 10 Feb 2023 15:30:00 KST", "2023-02-10T15:30:00+09:00"),
        ("Fri, 10 Feb 23 15:30 -0500", "2023-02-10T15:30:00-05:00"),
        ("2023-02-10T15:30:00.250Z", "2023-02-10T15:30:00+00:00"),
        ("2023-02-10 15:30:00 +0530 IST", "2023-02-10T15:30:00+05:30"),
        ("Posted on February 10th, 2023 at 3:30 pm by Ann", "2023-02-10T15:30:00+00:00"),
        ("Sept. 3, 2019", "2019-09-03"),
        ("25/12/2019", "2019-12-25"),
        ("03/04/2019", "2019-03-04"),
        ("03.04.2019", "2019-04-03"),
        ("2 days ago", "2026-03-08T06:00:00+00:00"),
    ],
)
def test_english_and_feed_dates(written, meant):
    assert Calendar(NOW).value(written) == meant


@pytest.mark.parametrize(
    "written",
    ["Mon, 01 Jan 0001 00:00:00 +0000", "2199-01-01", "1970-01-01T00:00:00Z", "2023-02-30", "May 2020", ""],
)
def test_an_impossible_date_is_unknown(written):
    assert Calendar(NOW).value(written) is None


def test_a_version_number_in_running_text_is_no_date():
    assert Calendar(NOW).read("Upgrade to 22.04.3 first", expected=False) is None


@pytest.mark.parametrize(
    ("path", "meant"),
    [
        ("/2020/03/04/a", "2020-03-04"),
        ("/p/20200304-a", "2020-03-04"),
        ("/2020/03/a", "2020-03"),
        ("/2020", None),
    ],
)
def test_dates_in_permalinks(path, meant):
    assert date_in_path(path) == meant


@given(
    st.dates(date(1995, 1, 1), date(2026, 3, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y. %m. %d.", "%Y년 %m월 %d일", "%B %d, %Y", "%a, %d %b %Y", "%d.%m.%Y"]),
)
def test_every_day_is_read_back(day, form):
    assert Calendar(NOW).value(day.strftime(form)) == day.isoformat()
