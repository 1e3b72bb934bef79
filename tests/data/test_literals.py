"""Numbers and addresses, compared between a source and its translation."""

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from attnlab.data.literals import addresses, change_note, differences


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("It is 384,400 km away.", "Es ist 384.400 km entfernt."),
        ("It costs $3.50.", "Es kostet 3,5 Dollar."),
        ("Come at 8:00 or 08:45.", "Komm um 8 Uhr oder 8.45 Uhr."),
        ("Come at 8:45.", "8点45分来。"),
        ("On 3/5/2020.", "Am 3.5.2020."),
        ("May 3, 1987", "3. Mai 1987"),
        ("Pages 5-10.", "Seiten 5 bis 10."),
        ("She has 3 cats and 12 dogs.", "Sie hat 12 Hunde und 3 Katzen."),
        ("I ran 5 km.", "Ich lief 5 Kilometer."),
        ("Room 12.", "１２号房间。"),
        ("See www.example.com.", "请看www.example.com。"),
        ("1, 2, 3, 4", "1、2、3、4"),
    ],
)
def test_another_languages_spelling_is_no_change(source, output):
    assert change_note(source, output) is None


@pytest.mark.parametrize(
    ("source", "output", "lost", "added"),
    [
        ("It is 7700088812.", "Es ist 700088812.", ["7700088812"], ["700088812"]),
        ("100000000", "10000000", ["100000000"], ["10000000"]),
        ("1 2 3 4 5", "1 2 4 5", ["1 2 3 4 5"], ["1 2 4 5"]),
        ("1 2 3 4 5", "1 3 2 4 5", ["1 2 3 4 5"], ["1 3 2 4 5"]),
        ("It is 384,400 km.", "Es sind 384.400 cm.", ["km"], ["cm"]),
        ("It weighs 3.5 tons.", "Es wiegt 35 Tonnen.", ["3.5"], ["35"]),
        ("It is -5 degrees.", "Es sind 5 Grad.", ["-5"], ["5"]),
        ("It costs 1,299.99.", "Es kostet 1.299.99.", ["1,299.99"], ["1.299", "99"]),
        ("Call 007.", "Ruf 7 an.", ["007"], ["7"]),
        ("2 and 2", "2", ["2"], []),
        ("Write to help@example.org today.", "Schreib heute.", ["help@example.org"], []),
        ("See https://a.org/b/new.", "Siehe https://a.org/b/neu.", ["https://a.org/b/new"], ["https://a.org/b/neu"]),
        ("At 192.168.0.1", "Bei 192.168.1.0", ["192.168.0.1"], ["192.168.1.0"]),
        ("Hello.", "Hallo 7.", [], ["7"]),
    ],
)
def test_a_change_is_named(source, output, lost, added):
    assert differences(source, output) == (lost, added)
    assert all(each in change_note(source, output) for each in lost + added)


@given(st.decimals(0, 10**12, places=2), st.decimals(0, 10**12, places=2), st.sampled_from(["de", "fr", "zh", "de_CH"]))
def test_two_numbers_differ_exactly_if_their_values_do(first, second, locale):
    source = f"It is {format_decimal(first, locale='en')} now."
    assert not change_note(source, f"x {format_decimal(first, locale=locale)} y")
    assert bool(change_note(source, f"x {format_decimal(second, locale=locale)} y")) == (first != second)


def test_ordinary_stops_make_no_address():
    assert not addresses("He left.It was 3 p.m., e.g. at St. Mary's. U.S.A.")
