"""Celery, as both ends set it up."""

from typing import Any

from debate.core.errors import InputError
from debate.core.settings import Settings

TASK = "debate_judge.turn"
QUEUE = "debate-judge"


def application(settings: Settings) -> Any:
    try:
        import redis  # noqa: F401
        from celery import Celery  # type: ignore[import-untyped]
    except ImportError as error:
        raise InputError("--broker needs Celery; install it with: pip install '.[cluster]'") from error

    app = Celery("debate-judge", broker=settings.broker, set_as_current=False)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_acks_late=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_redirect_stdouts=False,
        worker_log_format="%(asctime)s %(message)s",
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2},
    )
    return app
