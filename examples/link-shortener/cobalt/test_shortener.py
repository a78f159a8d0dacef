import pytest
from shortener import Shortener


def test_round_trip():
    links = Shortener(":memory:")
    code = links.shorten("https://example.com")
    assert links.resolve(code) == "https://example.com"


def test_alias():
    links = Shortener(":memory:")
    assert links.shorten("https://example.com", alias="home") == "home"


def test_url_needs_a_host():
    links = Shortener(":memory:")
    with pytest.raises(ValueError, match="bad url"):
        links.shorten("https://")
