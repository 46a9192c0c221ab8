import math
from collections import Counter

import numpy as np
import pytest
from lesson_rig import serving
from page_rig import expect

import goodbot
from goodbot.files import read_json
from goodbot.runs.training import prepare
from goodbot.web.school.contests import Entrant
from goodbot.web.school.roster import Roster
from goodbot.web.school.tournament import tournament
from goodbot.web.school.workspace import Work, Workspace

pytestmark = pytest.mark.slow
GAME = "sumo"


def entrant(folder, number):
    """A robot with a random brain, of one of two makes."""
    task = goodbot.load_task(GAME, changes={"robot.drive.speed": 0.3 + number % 2 / 10})
    run, blank = prepare(task).new_folder(folder), goodbot.blank_brain(task)
    [genome] = blank.random_genomes(np.random.default_rng(number), 1)
    run.save_brain(blank.with_genome(3 * genome))
    return Entrant(f"S{number}", "sumo", run.path)


def outer_wheel(x, y, heading):
    """How far a robot's outer wheel is from the middle of the ring."""
    half_track = goodbot.load_task(GAME).robot.drive.track / 2
    across = half_track * 1j * np.exp(1j * math.radians(heading))
    return max(abs(complex(x - 1.4, y - 1.4) + side * across) for side in (1, -1))


def test_all_but_one_lose_once_and_each_replay_shows_its_winner_winning(tmp_path):
    broken = Entrant("Lost", "sumo", tmp_path / "nowhere")
    field = [*(entrant(tmp_path / str(number), number) for number in range(6)), broken]
    result = tournament(GAME, field, 0, tmp_path / "floor.png")
    meetings = result["meetings"]
    assert [each["name"] for each in result["out"]] == ["Lost"]
    assert Counter(each["round"] for each in meetings) == {
        "Quarterfinal": 2,
        "Semifinal": 2,
        "Final": 1,
    }
    losers = [each["loser"] for each in meetings]
    assert sorted([*losers, meetings[-1]["winner"]]) == [f"S{number}" for number in range(6)]
    decided = [each for each in meetings if not each["result"].startswith("0")]
    for number, meeting in enumerate(meetings):
        assert not {meeting["winner"], meeting["loser"]} & set(losers[:number])
    assert decided
    for meeting in decided:
        from_middle = {r["name"]: outer_wheel(*r["poses"][-1]) for r in meeting["robots"]}
        assert from_middle[meeting["winner"]] < 0.386 and from_middle[meeting["loser"]] > 0.384
    with pytest.raises(goodbot.InputError, match="needs two"):
        tournament(GAME, field[-2:], 0, tmp_path / "floor.png")


def test_the_teachers_screen_plays_it_out_and_names_the_champion(visit, tmp_path):
    roster = Roster(tmp_path)
    for number in range(3):
        workspace = Workspace(roster.folder_of(roster.add(f"<i>{number}").number))
        entrant(workspace.folder_of(1), number)
        workspace.put_work(Work(number=1, job=GAME, robot="3pi", room_name="", is_stopped=True))
    roster.close()
    with serving(tmp_path, "serve", ".") as run:
        page = visit(run.link, ".tile")
        page.click("#tournament")
        expect(page.locator("#contest-title")).to_have_text("Semifinal", timeout=240_000)
        page.click("#skip")
        result = read_json(tmp_path / "contests" / "1.json")
        expect(page.locator("#champion")).to_have_text(f"{result['meetings'][-1]['winner']} wins")
        page.get_by_role("button", name="Semifinal").click()
        expect(page.locator("#contest-title")).to_have_text("Semifinal")
        expect(page.locator("#results li")).to_have_count(2)
