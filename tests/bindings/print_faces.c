// print_faces FILE WIDTH HEIGHT: the lines that test_same_faces.py describes, from C.

#include "support.h"

static void print_face(const char *label, size_t frame, const faceswarm_face *face) {
  printf("%s %zu %d %.9g %.9g %.9g %.9g %.9g %.9g %.9g", label, frame, (int)face->id, face->cx, face->cy, face->size,
         face->roll, face->score, face->yaw, face->pitch);
  for (int i = 0; i < 5; i++) printf(" %.9g %.9g", face->landmarks[i][0], face->landmarks[i][1]);
  puts("");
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
  free(video);
}
