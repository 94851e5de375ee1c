"""What the Python module makes of tracks: persons, visits, a crop and covers."""

import pickle

import numpy as np
import pytest
from faceswarm import Covers, Face, Framer, People, Recogniser, Tracker, Visits, hide

from .scene import FRAMES, HEIGHT, ROOT, WIDTH, poses, shows_every_face
from .test_python import VIEWS, follow, squares, with_alpha

LEFT, RIGHT = Face(150, 200, 80, id=1), Face(500, 200, 50, id=2)


def nearest(faces, pose):
    return min(faces, key=lambda face: np.hypot(face.cx - pose[0], face.cy - pose[1]))


def holds(crop, face):
    return crop.left < face.cx < crop.left + crop.width and crop.top < face.cy < crop.top + crop.height


def test_a_head_that_loses_its_face_is_followed_under_its_id(fading_frames):
    tracked = follow(Tracker(), fading_frames)
    truth = poses(len(tracked) - 1)[2]
    before, after = nearest(tracked[FRAMES - 1], poses(FRAMES - 1)[2]), nearest(tracked[-1], truth)
    assert (before.followed, after.followed, after.id, after.score) == (False, True, before.id, 0)
    assert np.hypot(after.cx - truth[0], after.cy - truth[1]) < 0.25 * truth[2]
    assert after.to_dict()["followed"] is True and "followed" not in before.to_dict()


def test_a_face_keeps_its_person_and_followed_through_pickle():
    face = Face(0, 0, 9, id=4, person=2, followed=True, score=0)
    assert pickle.loads(pickle.dumps(face)) == face != Face(0, 0, 9, id=4, person=2, score=0)
    assert (
        repr(face) == "Face(id=4, person=2, cx=0.0, cy=0.0, size=9.0, roll=0.0, score=0.000, followed=True)"
    )


def test_people_are_known_after_a_cut_and_found_from_a_photo(frames):
    tracker, people, shots = Tracker(), People(), []
    # A change of size begins a shot, with new tracks.
    for shot, video in enumerate([frames, frames[:, :-1]]):
        for number, frame in enumerate(video):
            time = (shot * FRAMES + number) / 30
            faces = people.identify(frame, time, tracker.track(frame, time))
            assert tracker.is_new_shot == (number == 0)
        shots.append([nearest(faces, pose) for pose in poses(FRAMES - 1)])
    first, second = ([face.person for face in shot] for shot in shots)
    assert sorted(first) == [1, 2, 3] and second == first and people.count == 3
    assert min(face.id for face in shots[1]) > 3

    photo = Recogniser().embed(frames[-1], shots[0][0])
    assert people.find(photo) == people.find(photo.tolist()) == shots[1][0].id
    assert (people.find(-photo), people.find(-photo, last=99)) == (None, 99)


def test_a_visit_spans_a_short_absence_and_a_gap_but_not_a_long_absence():
    visits = Visits(leave_after=1)
    occupied, arrive = visits.update([LEFT], 0)
    assert (occupied.to_dict(), repr(arrive)) == ({"type": "occupied"}, "Event(type='arrive', id=1)")
    assert visits.update([], 0.5) == visits.update([Face(150, 200, 80, id=7)], 0.75) == []
    visits.note_gap()
    assert visits.update([], 100) == []
    leave, vacant = visits.update([], 101.5)
    assert (leave.type, leave.id, leave.person, leave.seconds) == ("leave", 1, None, 0.75)
    assert vacant.type == "vacant" and visits.finish() == []


def test_an_arrival_waits_for_its_person_and_everyone_leaves_at_the_end():
    visits = Visits(expects_persons=True)
    assert visits.update([LEFT], 0) == []
    events = visits.update([Face(150, 200, 80, id=1, person=5)], 0.5) + visits.finish()
    assert [event.to_dict() for event in events[1:3]] == [
        {"type": "arrive", "id": 1, "person": 5},
        {"type": "leave", "id": 1, "person": 5, "seconds": 0.5},
    ]


@pytest.mark.parametrize(
    ("who", "shown", "held"),
    [
        ("main", 1, [True, False]),
        ("all", 1, [True, True]),
        ("chosen", 2, [False, True]),
        ((490, 210, 0), 2, [False, True]),
    ],
)
def test_a_framer_shows_whom_it_is_told(who, shown, held):
    framer = Framer(who=who)
    assert framer.shown is None
    framer.choose(2)
    crop = framer.aim([LEFT, RIGHT], 640, 480, 0)
    assert (framer.shown, [holds(crop, LEFT), holds(crop, RIGHT)]) == (shown, held)
    assert crop.width / crop.height == pytest.approx(4 / 3)


def test_a_crop_glides_at_its_speed_stands_still_in_a_gap_and_jumps_at_a_cut():
    def crops(is_new_shot=False, has_gap=False, **settings):
        framer = Framer(aspect=1, max_zoom=1.5, **settings)
        first = framer.aim([Face(200, 200, 50, id=1)], 640, 480, 0)
        if has_gap:
            framer.note_gap()
        return first, framer.aim([Face(400, 200, 50, id=1)], 640, 480, 0.1, is_new_shot)

    first, glided = crops()
    assert (first.width, first.height) == pytest.approx((320, 320))
    assert first.left < glided.left < crops(speed=3)[1].left < crops(is_new_shot=True)[1].left
    assert crops(has_gap=True)[1].left == pytest.approx(first.left)


def test_covers_hide_every_face_from_the_first_frame_on(frames):
    covers = Covers()
    for number, frame in enumerate(frames[:6].copy()):
        places = covers.find(frame, number / 30)
        assert covers.is_new_shot == (number == 0) and all(place.id for place in places)
        hide(frame, places, "solid")
        for cx, cy, size, _ in poses(number):
            x, y, width, height = Face(cx, cy, 0.8 * size).clipped_bounds(WIDTH, HEIGHT)
            assert not frame[y : y + height, x : x + width].any()
        assert np.array_equal(frame[-20:, -20:], frames[number, -20:, -20:])
    assert 0 < len(covers.particles) <= covers.evaluations

    still = covers.find_in_picture(frames[0])
    assert shows_every_face(squares(face for face in still if face.score > 0.6), 0)
    assert still == covers.find_in_picture(frames[0, ..., ::-1], order="bgr")
    assert Covers(min_face=200).find_in_picture(frames[0]) != still


def test_the_styles_differ_and_a_solid_cover_is_opaque(frames):
    blur, mosaic, solid = pictures = [with_alpha(frames[0]) for _ in range(3)]
    for picture, style in zip(pictures, ["blur", "mosaic", "solid"], strict=True):
        hide(picture, [Face(65, 70, 60)], style)
    colours = [len(np.unique(picture[50:90, 45:85].reshape(-1, 4), axis=0)) for picture in (blur, mosaic)]
    assert colours[0] > 16 >= colours[1] > 1 and solid[70, 65].tolist() == [0, 0, 0, 255]


@pytest.mark.parametrize("name", sorted(VIEWS.keys() - {"grey broadcast"}))
def test_a_strided_array_is_painted_as_its_copy_is(frames, name):
    view = VIEWS[name](frames[0].copy())
    before, packed = view.copy(), view.copy()
    for picture in view, packed:
        hide(picture, [Face(65, 70, 60)])
    assert np.array_equal(view, packed) and not np.array_equal(view, before)


def test_a_face_that_is_no_place_does_no_harm(frames):
    people, visits, framer = People(), Visits(), Framer()
    for time, odd in enumerate([np.nan, np.inf, -1e30, 1e30, 0]):
        faces = [Face(odd, 9, 50, id=2**64 - 1), Face(9, 9, odd, id=0)]
        assert [face.person for face in people.identify(frames[0], time, faces)] == [None, None]
        visits.update(faces, time)
        if odd == 1e30:
            hide(frames[0].copy(), faces)
        else:
            with pytest.raises(ValueError, match="finite"):
                hide(frames[0].copy(), faces)
        crop = framer.aim(faces, WIDTH, HEIGHT, time)
        assert 0 <= crop.left <= WIDTH - crop.width + 1e-9


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda image: People(model=ROOT / "models/paper.safetensors"), ValueError, "not an identity"),
        (lambda image: People().identify(None, 0, []), TypeError, "is None"),
        (lambda image: People().identify(image, np.inf, []), ValueError, "time is inf"),
        (lambda image: People().identify(image, 0, [LEFT, Face(1, 1, 9)]), ValueError, r"\[1\] has no id"),
        (lambda image: People().find(np.zeros(128)), ValueError, "photo must be 128 finite numbers"),
        (lambda image: People().find([1.0]), ValueError, "photo must be 128"),
        (lambda image: People().find(None), TypeError, "None"),
        (lambda image: People().find(np.ones(128), -1), ValueError, "last is -1"),
        (lambda image: Visits(leave_after=-1), ValueError, "leave_after is -1"),
        (lambda image: Visits().update([], np.nan), ValueError, "time is NaN"),
        (lambda image: Visits().update([Face(1, 1, 9)], 0), ValueError, "pass a Tracker's faces"),
        (lambda image: Visits().update([{"cx": 1}], 0), TypeError, "Face"),
        (lambda image: Framer(who="me"), ValueError, "who is 'me', but must be"),
        (lambda image: Framer(who=(1, np.nan, 0)), ValueError, "finite numbers"),
        (lambda image: Framer(aspect=0), ValueError, "aspect is 0"),
        (lambda image: Framer(max_zoom=99), ValueError, "max_zoom is 99"),
        (lambda image: Framer().aim([], 0, 9, 0), ValueError, "width is 0"),
        (lambda image: Framer().aim([], 9, -9, 0), ValueError, "height is -9"),
        (lambda image: Framer().choose(-1), ValueError, "track is -1"),
        (lambda image: Covers(effort=0), ValueError, "effort is 0"),
        (lambda image: Covers().find(image, np.nan), ValueError, "time is NaN"),
        (lambda image: Covers().find_in_picture(image / 255), TypeError, "dtype float64"),
        (lambda image: hide(image, [LEFT]), ValueError, "read-only"),
        (lambda image: hide(image[..., :2], [LEFT]), ValueError, "must have the shape"),
        (lambda image: hide(image.copy(), [LEFT], "smudge"), ValueError, 'style is "smudge"'),
    ],
)
def test_a_wrong_argument_is_refused_by_name(frames, call, error, words):
    with pytest.raises(error, match=words):
        call(frames[0])
