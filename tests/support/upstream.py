"""A campaign's folder, laid out as the method's published runner leaves it."""

import json

from tests.support import tiny


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def campaign_folder(folder, episodes, **state):
    """Each episode is (disposition, eligible, changes to the tiny world or None), and took 600 s."""
    seed = [{"candidate_id": "start", "artifact_path": "/elsewhere/seeds/start", "episode_index": 0}]
    for number, (disposition, eligible, changes) in enumerate(episodes, 1):
        name = f"candidate_{number}"
        entry = {"episode_index": number, "candidate_id": name}
        facts = {"agent_seconds": 600.0, "working_seed_eligible": eligible, "disposition": disposition}
        write_json(folder / "episodes" / f"{number:03}" / "episode-record.json", entry | facts)
        path = f"candidates/{'working-seed' if eligible else 'failed'}/episode-{number:03}__{name}"
        if changes is not None:
            tiny.write(folder / path / "world", **changes)
            write_json(folder / path / "candidate.json", {"candidate_id": name, "title": f"World {number}"})
        if eligible:
            seed.append(entry | {"artifact_path": path})
    usual = {
        "campaign_id": "upstream-1",
        "status": "complete",
        "stop_reason": "agent_time_budget",
        "cumulative_agent_seconds": 600.0 * len(episodes),
        "hypothesis_profile": "paper-semantic@0.3.0:reveal_global_structure",
        "working_seed": seed,
    }
    write_json(folder / "state.json", usual | state)
    agent = {"adapter": "codex", "model_id": "sol", "reasoning_effort": "high"}
    write_json(folder / "run-config.json", {"agent": agent})
    return folder
