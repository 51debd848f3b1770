"""Each page is written after the markup that its platform serves."""

from blogspider.extract import assemble
from tests.extract.sites import article, html, prose, read, text


def only_post(url, body):
    page = read(url, body)
    blog = assemble(page.leads.home, [page])
    (post,) = blog.posts
    return blog, post


def test_the_naver_frame_leads_to_the_post_and_is_not_one():
    frame = '<iframe id="mainFrame" src="/PostView.naver?blogId=wren&logNo=223&redirect=Dlog"></iframe>'
    page = read("https://blog.naver.com/wren/223", html(frame))
    assert page.leads.redirect == "https://m.blog.naver.com/wren/223"
    assert assemble(page.leads.home, [page]).posts == []


def test_naver():
    body = f"""<h1>블로그</h1><div class="post_ct">
        <div class="blog_category"><a href="/wren?categoryNo=1">탐조</a></div>
        <div>굴뚝새</div><p class="blog_date">2025. 11. 24. 13:30</p><div>이웃추가</div>
        <div class="se-main-container">{prose("Wren")}</div></div>"""
    head = '<meta property="og:site_name" content="네이버 블로그 | 새 일기">'
    blog, post = only_post("https://m.blog.naver.com/wren/223", html(body, head, "굴뚝새 : 네이버 블로그"))
    assert (blog.url, blog.title) == ("https://blog.naver.com/wren", "새 일기")
    assert (post.title, post.published, post.text) == ("굴뚝새", "2025-11-24T13:30:00+09:00", text("Wren"))
    assert post.categories == ["탐조"]


def test_tistory():
    others = "".join(
        f'<tr><th><a href="/{n}?category=7">다른 글 {n}</a><td>2020.01.0{n}' for n in range(1, 10)
    )
    body = f"""<h1>굴뚝새</h1><span class="date">2024. 5. 6. 07:00</span>
        <div class="tt_article_useless_p_margin">{prose("Wren")}</div>
        <div class="another_category"><table>{others}</table></div>
        <div><a rel="tag" href="/tag/새">새</a></div>"""
    _, post = only_post("https://wren.tistory.com/2024", html(body, title="굴뚝새"))
    assert (post.published, post.text) == ("2024-05-06T07:00:00+09:00", text("Wren"))
    assert (post.tags, post.categories) == (["새"], [])


def test_blogger():
    body = f"""<div class="widget Blog"><h2 class="date-header">Monday, May 6, 2024</h2>
        <div class="post hentry">
        <h3 class="post-title entry-title">Wren</h3><div class="post-body entry-content">{prose("Wren")}</div>
        <div class="post-footer"><a rel="tag" href="/search/label/song">song</a></div></div></div>"""
    _, post = only_post("https://wren.blogspot.com/2024/05/wren.html", html(body, title="Bird Notes: Wren"))
    assert (post.title, post.published, post.tags, post.text) == (
        "Wren",
        "2024-05-06",
        ["song"],
        text("Wren"),
    )


def test_medium_puts_its_byline_in_the_text():
    body = (
        f"<article><div><h1>Wren</h1><p>Ann</p><p>May 6, 2024 · 3 min read</p>{prose('Wren')}</div></article>"
    )
    head = '<meta name="author" content="Ann"><meta property="og:title" content="Wren">'
    page = html(body, head, "Wren | by Ann | Medium")
    blog, post = only_post("https://medium.com/@ann/wren-0123456789ab", page)
    assert (blog.url, post.title, post.text) == ("https://medium.com/@ann", "Wren", text("Wren"))


def test_where_a_platform_fixes_the_address_of_a_post_no_other_page_is_one():
    for home, post, other in [
        ("https://velog.io/@wren", "/Next.js", "/series"),
        ("https://brunch.co.kr/@wren", "/3", "/info"),
        ("https://wren.substack.com", "/p/wren", "/recommendations"),
    ]:
        pages = [read(home + post, article("Wren")), read(home + other, article("Robin"))]
        assert {page.leads.home.rstrip("/") for page in pages} == {home}
        assert [found.url for found in assemble(home, pages).posts] == [home + post]
