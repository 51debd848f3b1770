"""What parked domains and doorway sites say. The patterns are matched against lower case."""

import re

PARKED = re.compile(
    r"(?:this|the) (?:domain|website|web page)(?: name)?(?: \S+\.\w+)? (?:is|has been) (?:for sale|parked)"
    r"|domain (?:name )?(?:is|may be) for sale|buy this domain|this domain (?:name )?has expired|parked free"
    r"|(?:이|본|해당) 도메인(?:은|을|의)? ?(?:현재 )?(?:판매|구매|매각)"
    r"|도메인(?:이| 기간이| 사용 ?기간이) 만료되었|파킹 ?(?:중인 도메인|페이지)"
)

# Any shop says these, so they count only beside the phrases below.
URGING = re.compile(
    r"\b(?:(?:play|join|bet|register|sign up|download|watch) (?:now|today)|claim your|real money|win big)\b"
    r"|지금 ?(?:바로 ?)?(?:가입|접속|베팅|배팅)|가입 ?코드|즉시 ?지급"
)

# The subjects of that talk. They accuse nobody, and only pick the posts whose text is worth reading.
TRADES = re.compile(
    r"\b(?:casinos?|slots|betting|gambling|roulette|blackjack|baccarat|poker|jackpots?|sportsbooks?"
    r"|porn|escorts?|viagra|cialis)\b|카지노|바카라|토토|슬롯|도박|먹튀|비아그라"
)

# Beside such a subject, these make the anchor text that a buyer of links asks for.
ADVERTISING = re.compile(r"\b(?:best|top|online|cheap|buy|bonus|sites?)\b|사이트|추천|순위|구매")

# Sales talk, not subjects: a blog about poker, sex education or BitTorrent needs none of it.
SOLICITING = re.compile(
    # Gambling.
    r"\b(?:online casino|live casino|casino bonus|casino online|free spins|no deposit|deposit bonus"
    r"|online slots|slot online|betting sites|gacor|situs slot|judi online|togel|maxwin"
    r"|free bets|bonus codes?|best casinos?|jackpot slots"
    # Adult.
    r"|porn sites|free porn|porn videos|xxx videos|sex videos|sex cams|live cams|adult dating"
    r"|escort service|hot girls"
    # Pills, loans and essays, which are what hacked blogs are made to sell.
    r"|(?:buy|cheap|generic) (?:viagra|cialis)|without (?:a )?prescription|payday loans|essay writing service"
    # Piracy.
    r"|free download|full movie|watch online free|torrent download|keygen|mod apk|full crack)\b"
    r"|(?:카지노|바카라|토토|슬롯|파워볼|성인|토렌트|웹하드) ?사이트|온라인 ?(?:카지노|바카라|슬롯)"
    r"|먹튀 ?검증|(?:안전|메이저) ?놀이터|꽁머니|첫충|가입 ?머니"
    r"|(?<![가-힣])야동|출장 ?(?:안마|마사지)|조건 ?만남|성인 ?(?:방송|채팅)"
    r"|무료 ?다시 ?보기|다시 ?보기 ?(?:무료|사이트)|토렌트 ?다운|무료 ?웹툰|노제휴"
)

EVERYDAY = frozenset(("free download", "full movie"))  # Said of one's own patterns, songs and films too.
FEWEST_PHRASES = 3  # Different ones. One or two are a subject.


def is_parked_or_touting(text: str) -> bool:
    text = text.lower()
    return PARKED.search(text) is not None or len(set(SOLICITING.findall(text))) >= FEWEST_PHRASES
