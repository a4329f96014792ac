# SPDX-License-Identifier: GPL-2.0
"""usage: check_page.py PAGE LARGE-PAGE

Uses the pages that reading.sh makes, as a person would. Leaves screenshots.
"""
import re
import sys

from browser import Browser

LABEL_WIDTH = 180


def shown(browser):
    text, = browser.texts('#range')
    return tuple(map(float, re.match(r'(\S+) to (\S+) s', text).groups()))


def length(browser):
    start, end = shown(browser)
    return end - start


def share_painted(browser, lanes, y, colour):
    """How much of a row of pixels has this colour of the style sheet."""
    return browser.value(f'''{{
        const canvas = document.querySelector('{lanes} canvas');
        const width = canvas.width - {LABEL_WIDTH};
        const row = canvas.getContext('2d').getImageData({LABEL_WIDTH}, {y}, width, 1).data;
        const hex = getComputedStyle(document.body).getPropertyValue('--{colour}').trim();
        const wanted = [1, 3, 5].map(at => parseInt(hex.substr(at, 2), 16));

        [...Array(width).keys()].filter(
            x => wanted.every((part, i) => row[4 * x + i] === part)).length / width;
    }}''')


def check_text(browser):
    assert browser.texts('#wakeups tbody tr:first-child td') == [
        '40.0 ms', '</script>', '7', '0.500000', '0', '<!--<script>', '9', '40.0 ms']
    assert browser.value('document.querySelectorAll("script").length') == 2
    assert browser.value('document.querySelectorAll("img").length') == 0
    assert browser.texts('#notes li') == ['Panic: <img src=x onerror=alert(1)>']
    assert "not recorded; add -e 'block_rq_*'" in browser.texts('#block')[0]
    assert browser.texts('#histograms .chart span')[:2] == ['≥ 524 µs', '1']


def check_zoom(browser):
    assert shown(browser) == (0, 1)
    browser.click('#zoom-in')
    assert shown(browser) == (0.25, 0.75)
    x, y = browser.middle('#cpu-lanes canvas')
    browser.mouse('mouseWheel', x, y, deltaX=0, deltaY=-250)
    browser.settle()
    assert abs(length(browser) - 0.25) < 0.001
    before = shown(browser)
    browser.drag(x, y, -100)
    assert shown(browser)[0] > before[0] and abs(length(browser) - 0.25) < 0.001
    browser.click('#zoom-all')
    assert shown(browser) == (0, 1)


def check_click(browser):
    browser.click('#wakeups tbody tr')
    assert shown(browser) == (0.48, 0.56)
    # The victim's lane is now the first, and its wait is half the view.
    assert abs(share_painted(browser, '#task-lanes', 2, 'wait') - 0.5) < 0.01
    box = browser.box('#cpu-lanes canvas')
    browser.mouse('mouseMoved', box['x'] + (box['width'] + LABEL_WIDTH) / 2, box['y'] + 16)
    assert browser.texts('#tip') == ['<!--<script> 9: 40.0 ms from 0.500000 s']


def check_summary(browser):
    # Each task runs half the time, so its bars have half the lane's height.
    assert share_painted(browser, '#task-lanes', 15, 'run') > 0.95
    assert share_painted(browser, '#task-lanes', 4, 'run') < 0.05
    browser.click('#wakeups tbody tr')
    assert 'are summarised' in browser.texts('#detail')[0]


with Browser(sys.argv[1]) as chromium:
    check_text(chromium)
    check_zoom(chromium)
    check_click(chromium)
    chromium.screenshot('page.png')
    chromium.open(sys.argv[2])
    check_summary(chromium)
    chromium.screenshot('large.png')
    assert not chromium.complaints(), chromium.complaints()
    assert len(chromium.requests()) == 2, chromium.requests()
