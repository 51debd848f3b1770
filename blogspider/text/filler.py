"""Words that bloggers put in titles and tags whatever they write about. They can be searched, but are never
offered as topics. Use alone does not tell them apart: as many blogs tag "review" as "book"."""

from blogspider.text.analysis import is_korean, terms
from blogspider.text.korean import adjective

_WORDS = """
    blog blogging blogger weblog post article page site entry archive tag category home index draft
    uncategorized uncategorised misc miscellaneous general random default featured other stuff thing
    note update news announcement review tip tutorial guide howto intro introduction overview summary
    thought idea personal life link list part series chapter episode edition example hello welcome
    time day week month year today tomorrow yesterday daily weekly monthly morning night weekend
    monday tuesday wednesday thursday friday saturday sunday january february march april june july
    august september october november december may jan feb mar apr jun jul aug sep sept oct nov dec
    one two three four five six seven eight nine ten first second third last next
    new old good best great big little top happy fun simple easy free way people world
    get make use take see look need know think like try start back now again here without still
    블로그 블로깅 포스트 포스팅 글 게시글 카테고리 태그 분류 미분류 전체 기타 일반 잡담 잡동사니 공지 소식
    메모 노트 기록 정리 요약 소개 후기 리뷰 팁 방법 예제 정보 이야기 생각 일상 공부 시리즈 부분 내용 관련 추천
    시간 오늘 내일 어제 하루 요즘 이번 지금 올해 주말 처음 마지막 시작 사용 이용 활용 설정 설치 문제 해결
    사람 경우 정도 기본 기초 개념 이해 이유 필요 가능 년 월 일 주 편 장
"""
# The analyser drops only English function words. These are French, Spanish, Portuguese, Italian, German and
# Dutch ones that name nothing well known in English.
_FOREIGN = """
    le la les un une du de des et en est sur avec dans pour pas qui que au aux ce cette il je tu nous ou mais
    el los las una uno del y por para con es lo se su como al em um uma da na nao di della dei che per non
    der die das den dem ein eine einen und ist von zu zum zur auf im ich nicht auch als aus bei
    het een ik op voor niet naar dat
"""
_WRITTEN = (_WORDS + _FOREIGN).split()
_TERMS = frozenset(terms(" ".join(filter(str.isascii, _WRITTEN))).split()) | set(filter(is_korean, _WRITTEN))
# The labels of what fits no other. As a word of a post, 기타 may well be a guitar.
CATCH_ALLS = frozenset(terms("misc miscellaneous uncategorized 기타 미분류 일반 전체 잡동사니").split())


def is_filler(term: str) -> bool:
    return term in _TERMS or (is_korean(term) and term.endswith("다") and adjective(term) == term)
