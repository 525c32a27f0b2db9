"""What the tests of the service share."""

import json

from tests.support import wait_until


def finished(client, job):
    def ended():
        status = client.get(f"/v1/jobs/{job}").json()
        return status["state"] in ("done", "failed") and status

    return wait_until(ended)


def problem(body):
    """The one line of an error, whose shape is checked."""
    found = json.loads(body)
    assert found.keys() == {"detail", "error"}
    assert found["error"].keys() == {"message", "type", "param", "code"}
    assert [found["error"]["message"]] == found["detail"].splitlines()
    return found["detail"]
