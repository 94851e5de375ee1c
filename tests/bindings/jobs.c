// jobs VIDEO WIDTH HEIGHT: persons, visits, a crop and covers, with good arguments and bad. It has three faces.

#include <math.h>

#include "support.h"

#define FACES(...) \
  ((faceswarm_faces){(faceswarm_face[]){__VA_ARGS__}, sizeof (faceswarm_face[]){__VA_ARGS__} / sizeof(faceswarm_face)})
#define LEFT {.id = 1, .cx = 150, .cy = 200, .size = 80, .score = 1}
#define RIGHT {.id = 2, .cx = 500, .cy = 200, .size = 50, .score = 1}

_Static_assert(sizeof(faceswarm_event) == 64 && sizeof(faceswarm_framing_settings) == 64, "their layouts");

static const faceswarm_faces NOBODY = {0};
static faceswarm_image image;

static void people(void) {
  faceswarm_tracker *tracker;
  faceswarm_people *people;
  faceswarm_faces faces;
  OK(faceswarm_tracker_new(NULL, NULL, &tracker));
  OK(faceswarm_people_new(NULL, 0, &people));
  for (int frame = 0; frame < 4; frame++) {
    OK(faceswarm_track(tracker, &image, frame / 10.0, &faces));
    CHECK(faceswarm_tracker_is_new_shot(tracker) == (frame == 0) && faces.count == 3 && faces.items[0].person == 0);
    OK(faceswarm_people_identify(people, &image, frame / 10.0, faces, &faces));
  }
  CHECK(faceswarm_people_count(people) == 3 && faces.items[2].person == 3 && !faces.items[2].followed);
  // Its own faces may be handed back to it.
  OK(faceswarm_people_identify(people, &image, 0.4, faces, &faces));

  faceswarm_recogniser *recogniser;
  faceswarm_embedding photo;
  uint64_t track;
  OK(faceswarm_recogniser_new(NULL, 0, &recogniser));
  OK(faceswarm_embed(recogniser, &image, &faces.items[1], &photo));
  OK(faceswarm_people_find(people, &photo, 0, &track));
  CHECK(track == faces.items[1].id);
  OK(faceswarm_people_identify(people, &image, 0.5, NOBODY, &faces));
  OK(faceswarm_people_find(people, &photo, 7, &track));
  CHECK(track == 7);

  FAILS(faceswarm_people_find(people, &(faceswarm_embedding){0}, 7, &track), FACESWARM_BAD_ARGUMENT, "known face");
  CHECK(track == 0 && faceswarm_people_count(NULL) == 0 && !faceswarm_tracker_is_new_shot(NULL));
  IS_NULL(faceswarm_people_find(people, NULL, 0, &track), "photo");
  IS_NULL(faceswarm_people_find(people, &photo, 0, NULL), "track");
  IS_NULL(faceswarm_people_identify(NULL, &image, 0, NOBODY, &faces), "people");
  IS_NULL(faceswarm_people_identify(people, NULL, 0, NOBODY, &faces), "image");
  IS_NULL(faceswarm_people_identify(people, &image, 0, NOBODY, NULL), "identified");
  FAILS(faceswarm_people_identify(people, &image, NAN, NOBODY, &faces), FACESWARM_BAD_SETTING, "time is NaN");
  faceswarm_people_free(people);
  FAILS(faceswarm_people_new(image.planes[0].data, 99, &people), FACESWARM_BAD_MODEL, "not a usable");
  faceswarm_people_free(people);
  faceswarm_recogniser_free(recogniser);
  faceswarm_tracker_free(tracker);
}

static void visits(void) {
  faceswarm_visits *visits;
  faceswarm_events events;
  OK(faceswarm_visits_new(FACESWARM_AUTO, true, &visits));
  OK(faceswarm_visits_update(visits, FACES(LEFT), 0, &events));
  CHECK(events.count == 0);
  OK(faceswarm_visits_update(visits, FACES({.id = 1, .person = 5, .size = 80, .score = 1}), 0.5, &events));
  CHECK(events.count == 2 && events.items[0].type == FACESWARM_OCCUPIED);
  CHECK(events.items[1].type == FACESWARM_ARRIVE && events.items[1].id == 1 && events.items[1].person == 5);
  OK(faceswarm_visits_note_gap(visits));
  for (int time = 100; time <= 102; time++) {
    OK(faceswarm_visits_update(visits, NOBODY, time, &events));
    CHECK(events.count == 0);
  }
  OK(faceswarm_visits_finish(visits, &events));
  CHECK(events.count == 2 && events.items[0].type == FACESWARM_LEAVE && events.items[0].seconds == 0.5);
  CHECK(events.items[1].type == FACESWARM_VACANT);

  FAILS(faceswarm_visits_update(visits, FACES(LEFT, {.size = 9}), 0, &events), FACESWARM_BAD_ARGUMENT, "[1] has no id");
  CHECK(events.count == 0);
  faceswarm_faces endless = {&(faceswarm_face)LEFT, SIZE_MAX / 2};
  FAILS(faceswarm_visits_update(visits, endless, 0, &events), FACESWARM_BAD_ARGUMENT, "cannot have");
  FAILS(faceswarm_visits_update(visits, NOBODY, NAN, &events), FACESWARM_BAD_SETTING, "time is NaN");
  IS_NULL(faceswarm_visits_update(visits, (faceswarm_faces){.count = 1}, 0, &events), "faces.items");
  IS_NULL(faceswarm_visits_update(NULL, NOBODY, 0, &events), "visits");
  IS_NULL(faceswarm_visits_finish(visits, NULL), "events");
  IS_NULL(faceswarm_visits_note_gap(NULL), "visits");
  faceswarm_visits_free(visits);
  FAILS(faceswarm_visits_new(-2, false, &visits), FACESWARM_BAD_SETTING, "leave_after is -2");
  faceswarm_visits_free(visits);
}

static void framing(void) {
  faceswarm_framing_settings settings = faceswarm_default_framing_settings();
  faceswarm_framer *framer;
  faceswarm_crop crop, later;
  settings.at_x = 490, settings.at_y = 210;
  for (settings.who = FACESWARM_WHO_MAIN; settings.who <= FACESWARM_WHO_AT; settings.who++) {
    OK(faceswarm_framer_new(&settings, &framer));
    OK(faceswarm_framer_choose(framer, 2));
    OK(faceswarm_framer_aim(framer, FACES(LEFT, RIGHT), 640, 480, 0, false, &crop));
    bool shows_left = settings.who <= FACESWARM_WHO_ALL, shows_right = settings.who != FACESWARM_WHO_MAIN;
    CHECK((crop.left < 150) == shows_left && (crop.left + crop.width > 500) == shows_right);
    CHECK(faceswarm_framer_shown(framer) == (shows_left ? 1u : 2u) && fabs(crop.width / crop.height - 4.0 / 3) < 1e-9);
    faceswarm_framer_free(framer);
  }
  FAILS(faceswarm_framer_new(&settings, &framer), FACESWARM_BAD_SETTING, "who is 5");
  settings.who = FACESWARM_WHO_AT, settings.at_y = NAN;
  FAILS(faceswarm_framer_new(&settings, &framer), FACESWARM_BAD_SETTING, "at_y is NaN");
  settings.who = FACESWARM_WHO_MAIN, settings.speed = 0;
  FAILS(faceswarm_framer_new(&settings, &framer), FACESWARM_BAD_SETTING, "speed is 0");
  settings.reserved[7] = 1;
  FAILS(faceswarm_framer_new(&settings, &framer), FACESWARM_BAD_ARGUMENT, "settings.reserved");

  OK(faceswarm_framer_new(NULL, &framer));
  OK(faceswarm_framer_aim(framer, FACES(RIGHT), 640, 480, 0, false, &crop));
  OK(faceswarm_framer_note_gap(framer));
  OK(faceswarm_framer_aim(framer, NOBODY, 640, 480, 100, false, &later));
  CHECK(crop.width < 320 && fabs(later.width - crop.width) < 1e-6);
  OK(faceswarm_framer_aim(framer, NOBODY, 640, 480, 100, true, &later));
  CHECK(later.width == 640 && faceswarm_framer_shown(framer) == 0 && faceswarm_framer_shown(NULL) == 0);
  FAILS(faceswarm_framer_aim(framer, NOBODY, 0, 480, 0, false, &crop), FACESWARM_BAD_IMAGE, "0x480 frame is empty");
  FAILS(faceswarm_framer_aim(framer, NOBODY, 9, 9, NAN, false, &crop), FACESWARM_BAD_SETTING, "time is NaN");
  IS_NULL(faceswarm_framer_aim(NULL, NOBODY, 9, 9, 0, false, &crop), "framer");
  IS_NULL(faceswarm_framer_aim(framer, NOBODY, 9, 9, 0, false, NULL), "crop");
  IS_NULL(faceswarm_framer_choose(NULL, 1), "framer");
  IS_NULL(faceswarm_framer_note_gap(NULL), "framer");
  faceswarm_framer_free(framer);
  faceswarm_framer_free(NULL);
}

static void hiding(uint8_t *pixels) {
  faceswarm_covers *covers;
  faceswarm_faces places;
  size_t size = image.planes[0].size, stride = image.planes[0].stride;
  OK(faceswarm_covers_new(NULL, NULL, &covers));
  OK(faceswarm_covers_find_in_picture(covers, &image, &places));
  CHECK(places.count >= 3 && places.items[0].id == 0 && !faceswarm_covers_is_new_shot(covers));
  OK(faceswarm_covers_find(covers, &image, 0, &places));
  CHECK(places.count >= 3 && places.items[0].id == 1 && faceswarm_covers_is_new_shot(covers));

#define HIDE(pixels, size, channels, style) \
  faceswarm_hide(pixels, size, image.width, image.height, channels, stride, places, style)
#define RED(x, y) pixels[(y) * stride + 3 * (x)]
  for (uint32_t style = FACESWARM_BLUR; style <= FACESWARM_SOLID; style++) {
    uint8_t *before = memcpy(malloc(size), pixels, size);
    OK(HIDE(pixels, size, 3, style));
    CHECK(memcmp(before, pixels, size) != 0 && memcmp(before + size - 30, pixels + size - 30, 30) == 0);
    free(before);
  }
  CHECK(RED(65, 70) == 0 && RED(240, 70) == 0 && RED(150, 180) == 0);

  IS_NULL(HIDE(NULL, size, 3, FACESWARM_BLUR), "pixels");
  FAILS(HIDE(pixels, size - 1, 3, FACESWARM_BLUR), FACESWARM_BAD_IMAGE, "do not hold");
  FAILS(HIDE(pixels, size, 2, FACESWARM_BLUR), FACESWARM_BAD_SETTING, "channels is 2");
  FAILS(HIDE(pixels, size, 3, 0), FACESWARM_BAD_SETTING, "style is 0");
  FAILS(faceswarm_covers_find(covers, &image, NAN, &places), FACESWARM_BAD_SETTING, "time is NaN");
  IS_NULL(faceswarm_covers_find(NULL, &image, 0, &places), "covers");
  IS_NULL(faceswarm_covers_find_in_picture(covers, NULL, &places), "image");
  IS_NULL(faceswarm_covers_find_in_picture(covers, &image, NULL), "places");
  faceswarm_covers_free(covers);
  FAILS(faceswarm_covers_new(NULL, &(faceswarm_settings){0}, &covers), FACESWARM_BAD_SETTING, "min_face is 0");
  CHECK(!faceswarm_covers_is_new_shot(covers));
  faceswarm_covers_free(covers);
}

int main(int argc, char **argv) {
  CHECK(argc == 4);
  size_t size;
  uint8_t *video = read_file(argv[1], &size);
  image = rgb_image(NULL, atoi(argv[2]), atoi(argv[3]));
  // Just one frame, so that Valgrind sees a write past its end.
  image.planes[0].data = video = realloc(video, image.planes[0].size);
  people();
  visits();
  framing();
  hiding(video);
  free(video);
}
