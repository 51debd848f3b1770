// The grounds for a judgement, by the kinds in rank_jobs/reasons.py. The API gives them in English.

const ORIGINAL = "원본으로 판단한 근거: ";

export default {
  stamped: "글 {posts}편 중 {count}편은 대부분이 다른 글에도 되풀이되는 문구입니다.",
  excerpts: "글 {posts}편 중 {count}편이 말줄임표로 끊기고 출처를 링크하는 짧은 발췌문입니다.",
  thin: "글 {posts}편 중 {count}편은 날짜가 없고 내용이 몇 줄뿐입니다.",
  affiliate: "글 {posts}편 중 {count}편에 제휴 링크나 광고 링크가 있습니다.",
  single_target: "글 {posts}편 중 {count}편이 같은 주소({target})를 링크합니다.",
  flood: "글 {posts}편 중 {count}편이 {days}일 동안 하루 {busy}편 이상씩 올라왔습니다.",
  filled_in: "살펴본 글 {posts}편 중 {count}편은 같은 글에 제목의 낱말만 바꿔 넣은 것입니다.",
  machine_tags: "글 {posts}편 중 {count}편은 제목을 낱말로 쪼개어 태그로 달았습니다.",
  dump: "글 {posts}편 중 {count}편이 {days}일 사이에 올라왔고, 그 뒤로 새 글이 끊겼습니다.",
  parked: "첫 화면에 이 블로그의 글은 없고 {phrases} 문구가 있습니다.",
  touting_home: "첫 화면에 이 블로그의 글은 없고 {phrases} 같은 호객 문구가 있습니다.",
  touting_titles: "글 {posts}편 중 {count}편의 제목에 {phrases} 같은 말이 있습니다.",
  link_farm: "들어오는 링크 {links}개 중 {inner}개를 서로 주고받는 호스트 {hosts}곳 가운데 하나입니다.",
  suspects: "그중 {count}곳이 의심을 받습니다.",
  unproven: "정상적인 블로그도 이렇게 보일 수 있어, 숨기지 않고 순위만 낮췄습니다.",
  blocked: "운영자가 직접 차단했습니다.",
  blocked_as_spam: "운영자가 스팸으로 차단했습니다.",
  opted_out: "robots.txt가 이 크롤러를 지목해 막고 있습니다.",
  sold: "도메인이 파킹되었거나 주인이 바뀌었습니다.",
  dead: "90일 넘게 접속할 수 없습니다.",
  partner: "몇 단계 안에서, 나가는 링크의 {outward}%가 알려진 스팸으로 이어지고 들어오는 링크의 {inward}%가 그곳에서 옵니다.",
  network:
    "알려진 스팸 주변에서 링크를 주고받습니다. 링크하는 호스트 {hosts}곳 중 {count}곳과, 이곳을 링크하는 {back}곳이 의심을 받습니다.",
  company: "신뢰하는 사이트의 링크로는 순위가 설명되지 않고, 이곳을 링크하는 사이트들도 주로 그런 호스트를 밀어줍니다.",
  same_operator: "같은 운영자의 다른 사이트 {count}곳에 스팸 징후가 있습니다(예: {example}).",
  same_template: "스팸 징후가 있는 다른 사이트 {count}곳과 링크나 문구가 같습니다(예: {example}).",
  injected:
    "글 {posts}편 중 {count}편은 이 블로그와 무관한 호객 글이어서 제외했습니다(예: “{title}”). 사이트가 해킹되었을 수 있습니다.",
  shared_posts:
    "글 {posts}편 중 {count}편이 {original}에도 있습니다(경로가 같은 글 {same_path}편, 본문 지문이 같은 글 {same_text}편).",
  spam_copy: `${ORIGINAL}사본은 스팸입니다.`,
  canonical: `${ORIGINAL}사본의 페이지 {pages}개가 원본을 대표 주소(canonical)로 밝힙니다.`,
  cited: `${ORIGINAL}원본은 사이트 {sites}곳이, 사본은 {fewer}곳이 링크합니다.`,
  credited: `${ORIGINAL}사본이 원본의 주소 {links}개를 링크합니다.`,
  feed: `${ORIGINAL}사본이 원본의 피드를 안내합니다.`,
  profile: `${ORIGINAL}사본에 원본 이름({name})의 프로필 링크가 있습니다.`,
  backdated: `${ORIGINAL}사본의 글 {count}편은 날짜가 주소에 적힌 연도보다 앞섭니다.`,
  earlier: `${ORIGINAL}그중 {count}편을 원본이 먼저 올렸습니다.`,
  gatherer: `${ORIGINAL}사본은 여러 블로그의 글을 모아 두었습니다.`,
  continued: `${ORIGINAL}원본에는 그 뒤로 새 글 {count}편이 더 올라왔습니다.`,
  larger: `${ORIGINAL}글이 원본은 {posts}편, 사본은 {fewer}편입니다.`,
  own_domain: `${ORIGINAL}원본은 자체 도메인을, 사본은 공용 호스트를 씁니다.`,
  shorter: `${ORIGINAL}둘을 구별할 근거가 없어, 주소가 더 짧거나 순서가 앞서는 쪽을 골랐습니다.`,
  disputed: "근거가 확실하지 않아 숨기지 않고 순위만 낮췄습니다.",
  aggregator:
    "여러 블로그의 글을 모으는 사이트입니다. 글 {posts}편 중 {count}편이 다른 블로그 {blogs}곳의 글이어서, 그 블로그들이 먼저 나오도록 순위를 낮췄습니다.",
  onward: "그 원본도 다른 블로그({original})의 사본입니다.",
};
