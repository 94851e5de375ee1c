// print_faces FILE WIDTH HEIGHT: the lines that test_same_faces.py describes, from C.

#include "support.h"

static void print_face(const char *label, size_t frame, const faceswarm_face *face) {
  printf("%s %zu %d %.9g %.9g %.9g %.9g %.9g %.9g %.9g", label, frame, (int)face->id, face->cx, face->cy, face->size,
         face->roll, face->score, face->yaw, face->pitch);
  for (int i = 0; i < 5; i++) printf(" %.9g %.9g", face->landmarks[i][0], face->landmarks[i][1]);
  printf(" %d %d\n", (int)face->person, face->followed);
}

static void print_events(faceswarm_events events) {
  for (size_t i = 0; i < events.count; i++) {
    const faceswarm_event *event = &events.items[i];
    printf("event %d %d %d %.17g\n", (int)event->type, (int)event->id, (int)event->person, event->seconds);
  }
}

static void detect(const faceswarm_image *image) {
  faceswarm_detector *detector;
  faceswarm_recogniser *recogniser;
  faceswarm_faces faces;
  OK(faceswarm_detector_new(NULL, NULL, &detector));
  OK(faceswarm_recogniser_new(NULL, 0, &recogniser));
  OK(faceswarm_detect(detector, image, &faces));
  for (size_t i = 0; i < faces.count; i++) {
    faceswarm_embedding embedding;
    uint8_t crop[3 * 8 * 8];
    print_face("detect", 0, &faces.items[i]);
    OK(faceswarm_embed(recogniser, image, &faces.items[i], &embedding));
    if (embedding.is_known) {
      printf("embed");
      for (int n = 0; n < FACESWARM_EMBEDDING_LEN; n++) printf(" %.9g", embedding.values[n]);
      puts("");
    }
    OK(faceswarm_upright_crop(image, &faces.items[i], 8, crop, sizeof crop));
    printf("crop");
    for (size_t n = 0; n < sizeof crop; n++) printf(" %d", crop[n]);
    puts("");
  }
  faceswarm_recogniser_free(recogniser);
  faceswarm_detector_free(detector);
}

static void use_tracks(uint8_t *video, size_t size, faceswarm_image image) {
  faceswarm_tracker *tracker;
  faceswarm_people *people;
  faceswarm_visits *visits;
  faceswarm_framer *framer;
  faceswarm_covers *covers;
  faceswarm_events events;
  OK(faceswarm_tracker_new(NULL, NULL, &tracker));
  OK(faceswarm_people_new(NULL, 0, &people));
  OK(faceswarm_visits_new(FACESWARM_AUTO, true, &visits));
  OK(faceswarm_framer_new(NULL, &framer));
  OK(faceswarm_covers_new(NULL, NULL, &covers));
  for (size_t number = 0, bytes = image.planes[0].size; number < size / bytes; number++) {
    faceswarm_faces faces;
    faceswarm_crop crop;
    double time = number / 30.0;
    uint8_t *pixels = video + number * bytes;
    image.planes[0].data = pixels;
    OK(faceswarm_track(tracker, &image, time, &faces));
    OK(faceswarm_people_identify(people, &image, time, faces, &faces));
    for (size_t i = 0; i < faces.count; i++) print_face("person", number, &faces.items[i]);
    OK(faceswarm_visits_update(visits, faces, time, &events));
    print_events(events);
    bool is_new_shot = faceswarm_tracker_is_new_shot(tracker);
    OK(faceswarm_framer_aim(framer, faces, image.width, image.height, time, is_new_shot, &crop));
    printf("aim %.17g %.17g %.17g %.17g\n", crop.left, crop.top, crop.width, crop.height);
    OK(faceswarm_covers_find(covers, &image, time, &faces));
    for (size_t i = 0; i < faces.count; i++) print_face("cover", number, &faces.items[i]);
    OK(faceswarm_hide(pixels, bytes, image.width, image.height, 3, image.planes[0].stride, faces, FACESWARM_BLUR));
    unsigned long sum = 0;
    for (size_t i = 0; i < bytes; i++) sum += pixels[i];
    printf("hidden %lu\n", sum % 65521);
  }
  OK(faceswarm_visits_finish(visits, &events));
  print_events(events);
  faceswarm_covers_free(covers);
  faceswarm_framer_free(framer);
  faceswarm_visits_free(visits);
  faceswarm_people_free(people);
  faceswarm_tracker_free(tracker);
}

int main(int argc, char **argv) {
  CHECK(argc == 4);
  size_t size;
  uint8_t *video = read_file(argv[1], &size);
  faceswarm_image image = rgb_image(video, atoi(argv[2]), atoi(argv[3]));
  detect(&image);

  faceswarm_settings settings = {
      .min_face = 30, .max_face = 120, .max_roll = 150, .threshold = 0.75, .effort = 1.5, .seed = 7, .smoothing = 2,
      .threads = 1};
  faceswarm_tracker *tracker;
  OK(faceswarm_tracker_new(NULL, &settings, &tracker));
  for (int pass = 0; pass < 2; pass++) {
    for (size_t number = 0; number < size / image.planes[0].size; number++) {
      faceswarm_faces faces;
      image.planes[0].data = video + number * image.planes[0].size;
      OK(faceswarm_track(tracker, &image, number / 30.0, &faces));
      for (size_t i = 0; i < faces.count; i++) print_face(pass ? "again" : "track", number, &faces.items[i]);
    }
    OK(faceswarm_tracker_reset(tracker));
  }
  faceswarm_tracker_free(tracker);
  use_tracks(video, size, image);
  free(video);
}
