"""The bundled rubrics, installed as `debate.rubrics`."""
