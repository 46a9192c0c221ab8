"""The pages' main uses again, in Firefox through WebDriver."""

import shutil
import zipfile

import numpy as np
import pytest
from hardware.exported import replay_c
from helpers import require
from lesson_rig import serving
from page_rig import Talker, served
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import goodbot
from goodbot.web.classroom import Classroom

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=f()>"


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads

    def until(self, condition):
        waiting = WebDriverWait(self.driver, 240, 0.05, [StaleElementReferenceException])
        return waiting.until(lambda _: condition())

    def find(self, selector, words=""):
        """The first visible element that matches, and that says these words."""

        def matching():
            parts = self.driver.find_elements(By.CSS_SELECTOR, selector)
            return next((p for p in parts if p.is_displayed() and words in p.text), None)

        return self.until(matching)

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def type_at_once(self, keys):
        """Within one tick of the page's clock, as keys come that have waited for a busy page."""
        self.driver.execute_script(
            "for (const key of arguments[0])"
            " document.body.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }))",
            keys,
        )

    def drag(self, selector, start, by):
        mouse = ActionChains(self.driver, duration=30)
        mouse.move_to_element_with_offset(self.find(selector), *start).click_and_hold()
        for _ in range(4):
            mouse.move_by_offset(by[0] // 4, by[1] // 4)
        mouse.release().perform()

    def start(self):
        self.find("#cover-button", "Start").click()
        self.until(lambda: self.find("#clock").text != "0:00")

    def expect_counts(self, rewards, punishments):
        self.find("#reward output", str(rewards))
        self.find("#punish output", str(punishments))


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    options, downloads = webdriver.FirefoxOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location = require(shutil.which("firefox-esr"), "firefox-esr")
    service = webdriver.FirefoxService(require(shutil.which("geckodriver"), "geckodriver"))
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.enable_bidi = True
    with webdriver.Firefox(options, service) as driver:
        errors = []
        driver.script.add_javascript_error_handler(lambda error: errors.append(error.text))
        driver.set_window_size(1366, 860)
        yield Firefox(driver, downloads)
    # Pages outlive their servers here, and Firefox logs each try to reconnect.
    assert not [error for error in errors if "ws://127.0.0.1" not in error]


def test_a_lesson_by_keys_mouse_and_remote(firefox):
    lesson = goodbot.Lesson("color-floor", Talker)
    with served(classroom := Classroom(lesson)) as server:
        firefox.driver.get(server.link)
        firefox.find("#cover", "Teach it a trick")
        firefox.start()
        firefox.type_at_once("gbbu")
        firefox.find("#toast", "Took back your last Bad")
        firefox.find("#reward").click()
        firefox.expect_counts(2, 1)
        # Firefox clicks a focused button when the space bar comes up.
        firefox.driver.execute_script("document.getElementById('punish').focus()")
        firefox.type(Keys.SPACE)
        firefox.find("#badge", "Paused")
        assert classroom.paused and len(lesson.presses) == 3

        firefox.type("m", Keys.ARROW_LEFT, ",", Keys.ENTER)
        firefox.find("#undo", "Undo move")
        ActionChains(firefox.driver).key_down(Keys.ARROW_UP).perform()
        firefox.find("#badge", "Only a test")
        ActionChains(firefox.driver).key_up(Keys.ARROW_UP).perform()
        lesson.learner.asks = MARKUP
        firefox.find("#question", MARKUP)
        firefox.type("y")
        firefox.until(lambda: ("answered", MARKUP, True) in lesson.learner.told)
        firefox.type("t", "go to bed", Keys.ENTER)
        firefox.find("#cues [aria-pressed=true]", "go to bed")
        firefox.driver.refresh()
        firefox.expect_counts(2, 1)
        firefox.find("#brain .unit")

        firefox.driver.switch_to.new_window()
        firefox.driver.get(server.remote_link)
        firefox.find("#cues button", "first").click()
        firefox.until(lambda: lesson.cued == "first")


def test_the_whole_way_to_a_program_that_runs_with_the_teacher_looking_on(firefox, tmp_path):
    with serving(tmp_path, "serve", "class") as run:
        firefox.driver.get(run.link)
        firefox.find("#inviting button", "Close").click()
        teacher = firefox.driver.current_window_handle
        firefox.driver.switch_to.new_window("window")
        student = firefox.driver.current_window_handle
        firefox.driver.get(run.remote)
        firefox.find("#student").send_keys("Ada", Keys.ENTER)
        firefox.find("#robots label", "maqueen").click()
        firefox.find("#draw").click()
        firefox.drag("#editor canvas", (-120, 0), (240, 0))
        firefox.find("#editor button", "Save room").click()
        firefox.find("#shelf label:has(:checked)", "My room")
        firefox.find("#jobs button", "Teach it yourself").click()
        firefox.start()
        firefox.type("g", "g", "b", "k")
        firefox.find("#toast", "Kept")

        firefox.driver.switch_to.window(teacher)
        firefox.find(".tile", "+2 −1")
        firefox.find("#hold").click()
        firefox.driver.switch_to.window(student)
        firefox.find("#cover", "Your teacher has paused everyone")
        firefox.type("d")
        firefox.find("#targets button:last-child", "C").click()
        firefox.find("#program-file[href$='to=c']").click()
        firefox.until(lambda: zipfile.is_zipfile(firefox.downloads / "Ada.zip"))
        firefox.driver.get("about:blank")

    zipfile.ZipFile(firefox.downloads / "Ada.zip").extractall(tmp_path)
    [folder] = tmp_path.glob("class/students/1/work/*")
    task, brain = goodbot.load_task(folder), goodbot.load_brain(folder / "kept-1.json")
    assert len(task.arenas[0].patches) == 1
    goodbot.export(task, brain, "c", tmp_path / "expected")
    steps = [({}, [0.5] * len(brain.inputs), [step % 2, 1, 300]) for step in range(20)]
    ran, expected = (replay_c(tmp_path / name, brain, steps)[1] for name in ("Ada", "expected"))
    assert ran.any() and np.array_equal(ran, expected)
