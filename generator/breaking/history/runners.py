"""What GitHub Actions and GitLab CI say about the change that a job checks."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...errors import WiresmithError, printable


@dataclass(frozen=True)
class Job:
    commit: str = ""
    default_branch: str = ""
    branch: str = ""
    is_tag: bool = False
    target: str = ""
    """The branch that a pull request goes into."""
    base: str = ""
    """A commit of that branch."""
    before: str = ""
    """Where the branch stood before a push."""


def current_job() -> Job:
    """Empty outside CI."""
    if os.environ.get("GITHUB_ACTIONS") == "true":
        return _github(os.environ)
    return _gitlab(os.environ) if os.environ.get("GITLAB_CI") == "true" else Job()


def _github(variables: Mapping[str, str]) -> Job:
    file = variables.get("GITHUB_EVENT_PATH")
    try:
        event = json.loads(Path(file).read_bytes()) if file else {}
    except (OSError, ValueError) as error:
        raise WiresmithError(
            f"GITHUB_EVENT_PATH, '{printable(str(file))}', cannot be read: {error}; "
            "name a baseline with --against"
        ) from None

    def from_event(*path: str) -> str:
        value = event
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    ref = variables.get("GITHUB_REF", "")
    return Job(
        commit=variables.get("GITHUB_SHA", ""),
        default_branch=from_event("repository", "default_branch"),
        branch=ref.removeprefix("refs/heads/"),
        is_tag=ref.startswith("refs/tags/"),
        target=variables.get("GITHUB_BASE_REF")
        or from_event("merge_group", "base_ref").removeprefix("refs/heads/"),
        base=from_event("pull_request", "base", "sha") or from_event("merge_group", "base_sha"),
        before=_unless_zeros(from_event("before")),
    )


def _gitlab(variables: Mapping[str, str]) -> Job:
    return Job(
        commit=variables.get("CI_COMMIT_SHA", ""),
        default_branch=variables.get("CI_DEFAULT_BRANCH", ""),
        branch=variables.get("CI_COMMIT_BRANCH", ""),
        is_tag=bool(variables.get("CI_COMMIT_TAG")),
        target=variables.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", ""),
        # A merged-results pipeline sets TARGET_BRANCH_SHA, and its DIFF_BASE_SHA is too old.
        base=variables.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
        or variables.get("CI_MERGE_REQUEST_DIFF_BASE_SHA", ""),
        before=_unless_zeros(variables.get("CI_COMMIT_BEFORE_SHA", "")),
    )


def _unless_zeros(commit: str) -> str:
    """Both runners write zeros where there was no commit, as for a new branch."""
    return commit if commit.strip("0") else ""
