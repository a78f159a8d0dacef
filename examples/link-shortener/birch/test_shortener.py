import pytest
from shortener import Shortener

URL = "https://example.com/a/long/path"


@pytest.fixture
def links(tmp_path):
    return Shortener(tmp_path / "links.db")


def test_codes_are_new_and_seven_characters_long(links):
    first, second = links.shorten(URL), links.shorten(URL)
    assert len(first) == 7
    assert first.isalnum()
    assert first != second


def test_links_survive_a_restart(links, tmp_path):
    code = links.shorten(URL)
    assert Shortener(tmp_path / "links.db").resolve(code) == URL


def test_only_web_addresses_are_accepted(links):
    for url in ("", "javascript:alert(1)", "ftp://example.com", "https://"):
        with pytest.raises(ValueError, match="http"):
            links.shorten(url)


def test_an_alias_is_given_out_once(links):
    assert links.shorten(URL, alias="docs") == "docs"
    with pytest.raises(ValueError, match="taken"):
        links.shorten(URL, alias="docs")


def test_an_expired_link_is_unknown_and_frees_its_alias(links):
    links.shorten(URL, alias="sale", ttl=0)
    with pytest.raises(KeyError):
        links.resolve("sale")
    links.shorten(URL, alias="sale", ttl=3600)
    assert links.resolve("sale") == URL


def test_visits_are_counted(links):
    code = links.shorten(URL)
    assert links.visits(code) == 0
    links.resolve(code)
    assert links.visits(code) == 1


def test_a_deleted_link_is_unknown(links):
    code = links.shorten(URL)
    links.delete(code)
    for action in (links.resolve, links.visits, links.delete):
        with pytest.raises(KeyError):
            action(code)


def test_a_code_with_quotes_matches_no_other_link(links):
    links.shorten(URL)
    with pytest.raises(KeyError):
        links.resolve("' OR '1'='1")
