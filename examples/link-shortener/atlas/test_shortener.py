from unittest.mock import Mock

from shortener import Shortener, ShortenerConfig


def test_default_config():
    assert ShortenerConfig().code_length == 7


def test_shorten_calls_the_backend():
    backend = Mock()
    Shortener(":memory:", backend=backend).shorten("https://example.com")
    assert backend.run.called
