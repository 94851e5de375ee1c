// contract VIDEO WIDTH HEIGHT MODEL: the searches and identity, with good arguments and bad. The first frame has three faces.

#include <math.h>

#include "support.h"

// Programs that are already built rely on these.
_Static_assert(sizeof(faceswarm_face) == 128 && offsetof(faceswarm_face, has_landmarks) == 77, "a face's layout");
_Static_assert(offsetof(faceswarm_face, person) == 80 && offsetof(faceswarm_face, followed) == 88, "its later fields");
_Static_assert(sizeof(faceswarm_settings) == 96 && offsetof(faceswarm_settings, threads) == 32, "the settings'");
_Static_assert(sizeof(void *) != 8 || sizeof(faceswarm_image) == 120, "an image's");
_Static_assert(sizeof(faceswarm_embedding) == 516, "an embedding's");

static faceswarm_image image;
static faceswarm_detector *detector;

static void settings_and_models(const char *path) {
  faceswarm_detector *made = detector;
  faceswarm_settings settings = faceswarm_default_settings();
  settings.effort = NAN;
  FAILS(faceswarm_detector_new(NULL, &settings, &made), FACESWARM_BAD_SETTING, "effort is NaN");
  CHECK(made == NULL);
  settings = (faceswarm_settings){0};
  FAILS(faceswarm_detector_new(NULL, &settings, &made), FACESWARM_BAD_SETTING, "min_face is 0");
  settings = faceswarm_default_settings();
  settings.reserved[14] = 1;
  FAILS(faceswarm_detector_new(NULL, &settings, &made), FACESWARM_BAD_ARGUMENT, "settings.reserved");
  IS_NULL(faceswarm_detector_new(NULL, NULL, NULL), "detector");

  size_t size;
  uint8_t *bytes = read_file(path, &size);
  faceswarm_model *model;
  faceswarm_recogniser *recogniser;
  IS_NULL(faceswarm_model_paper(NULL), "model");
  IS_NULL(faceswarm_model_from_bytes(NULL, size, &model), "data");
  IS_NULL(faceswarm_recogniser_new(NULL, size, &recogniser), "data");
  FAILS(faceswarm_model_from_bytes(bytes, SIZE_MAX, &model), FACESWARM_BAD_ARGUMENT, "cannot have");
  FAILS(faceswarm_model_from_bytes(bytes, size / 2, &model), FACESWARM_BAD_MODEL, "not a usable");
  FAILS(faceswarm_recogniser_new(bytes, size, &recogniser), FACESWARM_BAD_MODEL, "not an identity network");

  // Neither the bytes nor the model need outlive what is made from them.
  faceswarm_faces faces;
  OK(faceswarm_model_from_bytes(bytes, size, &model));
  free(bytes);
  OK(faceswarm_detector_new(model, NULL, &made));
  faceswarm_model_free(model);
  OK(faceswarm_detect(made, &image, &faces));
  CHECK(faces.count == 3 && faces.items[2].id == 0 && faces.items[2].has_landmarks && faces.items[2].has_direction);
  faceswarm_detector_free(made);

  settings = faceswarm_default_settings();
  settings.threshold = 0;
  OK(faceswarm_model_paper(&model));
  OK(faceswarm_detector_new(model, &settings, &made));
  OK(faceswarm_detect(made, &image, &faces));
  CHECK(faces.count == 1 && !faces.items[0].has_landmarks && !faces.items[0].has_direction);
  faceswarm_detector_free(made);
  faceswarm_model_free(model);
}

static void bad_images(void) {
  faceswarm_faces faces = {.count = 9};
  IS_NULL(faceswarm_detect(NULL, &image, &faces), "detector");
  CHECK(faces.count == 0);
  IS_NULL(faceswarm_detect(detector, NULL, &faces), "image");
  IS_NULL(faceswarm_detect(detector, &image, NULL), "faces");
#define REFUSED(change, status, words)                                \
  do {                                                                \
    faceswarm_image bad = image;                                      \
    bad.change;                                                       \
    FAILS(faceswarm_detect(detector, &bad, &faces), status, words);   \
  } while (0)
  REFUSED(format = 0, FACESWARM_BAD_IMAGE, "image.format is 0");
  REFUSED(format = FACESWARM_NV12, FACESWARM_BAD_ARGUMENT, "planes[1].data is NULL");
  REFUSED(width = 0, FACESWARM_BAD_IMAGE, "do not hold");
  REFUSED(height = UINT32_MAX, FACESWARM_BAD_IMAGE, "past the limit");
  REFUSED(planes[0].data = NULL, FACESWARM_BAD_ARGUMENT, "planes[0].data is NULL");
  REFUSED(planes[0].size--, FACESWARM_BAD_IMAGE, "do not hold");
  REFUSED(planes[0].stride--, FACESWARM_BAD_IMAGE, "do not hold");
  REFUSED(planes[0].stride = SIZE_MAX, FACESWARM_BAD_IMAGE, "past the limit");
  REFUSED(reserved[0] = 1, FACESWARM_BAD_ARGUMENT, "image.reserved");
}

// One pixel of skin in each format.
static void crops(void) {
#define PLANE(...) {(const uint8_t[]){__VA_ARGS__}, sizeof (uint8_t[]){__VA_ARGS__}, sizeof (uint8_t[]){__VA_ARGS__}}
  faceswarm_image dots[] = {
      {.format = FACESWARM_RGB, .planes = {PLANE(200, 149, 120)}},
      {.format = FACESWARM_BGR, .planes = {PLANE(120, 149, 200)}},
      {.format = FACESWARM_RGBA, .planes = {PLANE(200, 149, 120, 7)}},
      {.format = FACESWARM_BGRA, .planes = {PLANE(120, 149, 200, 7)}},
      {.format = FACESWARM_YUYV, .planes = {PLANE(154, 108, 0, 153)}},
      {.format = FACESWARM_NV12, .planes = {PLANE(154), PLANE(108, 153)}},
      {.format = FACESWARM_I420, .planes = {PLANE(154), PLANE(108), PLANE(153)}},
      {.format = FACESWARM_GRAY, .planes = {PLANE(90)}},
  };
  faceswarm_face face = {.size = 1};
  const int skin[] = {200, 149, 120}, grey[] = {90, 90, 90};
  uint8_t rgb[3];
  for (faceswarm_image *dot = dots; dot < dots + sizeof dots / sizeof *dots; dot++) {
    dot->width = dot->height = 1;
    OK(faceswarm_upright_crop(dot, &face, 1, rgb, sizeof rgb));
    const int *expected = dot->format == FACESWARM_GRAY ? grey : skin;
    for (int i = 0; i < 3; i++) CHECK(abs(rgb[i] - expected[i]) <= 1);
  }
  IS_NULL(faceswarm_upright_crop(&image, NULL, 1, rgb, sizeof rgb), "face");
  IS_NULL(faceswarm_upright_crop(&image, &face, 1, NULL, sizeof rgb), "rgb");
  FAILS(faceswarm_upright_crop(&image, &face, 2, rgb, sizeof rgb), FACESWARM_BAD_ARGUMENT, "has 12 bytes");
  FAILS(faceswarm_upright_crop(&image, &face, UINT32_MAX, rgb, sizeof rgb), FACESWARM_BAD_SETTING, "side is");
}

static void tracking(void) {
  faceswarm_tracker *tracker;
  faceswarm_faces faces, unreported;
  IS_NULL(faceswarm_tracker_new(NULL, NULL, NULL), "tracker");
  IS_NULL(faceswarm_track(NULL, &image, 0, &faces), "tracker");
  IS_NULL(faceswarm_tracker_unreported(NULL, &faces), "tracker");
  IS_NULL(faceswarm_tracker_reset(NULL), "tracker");
  OK(faceswarm_tracker_new(NULL, NULL, &tracker));
  FAILS(faceswarm_track(tracker, &image, INFINITY, &faces), FACESWARM_BAD_SETTING, "time is inf");
  for (int frame = 0; frame < 5; frame++) OK(faceswarm_track(tracker, &image, frame / 30.0, &faces));
  CHECK(faces.count == 3 && faces.items[2].id == 3);

  // With the lowest face painted out, it is unreported, and the others stay readable.
  uint8_t *pixels = memcpy(malloc(image.planes[0].size), image.planes[0].data, image.planes[0].size);
  for (size_t y = 140; y < 225; y++) memset(pixels + 3 * (y * image.width + 108), 110, 3 * 85);
  faceswarm_image covered = rgb_image(pixels, image.width, image.height);
  OK(faceswarm_track(tracker, &covered, 5 / 30.0, &faces));
  free(pixels);
  OK(faceswarm_tracker_unreported(tracker, &unreported));
  CHECK(faces.count == 2 && faces.items[1].cy < 100 && unreported.count >= 1 && unreported.items[0].cy > 160);
  OK(faceswarm_tracker_reset(tracker));
  OK(faceswarm_tracker_unreported(tracker, &unreported));
  CHECK(unreported.count == 0);
  faceswarm_tracker_free(tracker);
}

static void identity(void) {
  faceswarm_recogniser *recogniser;
  faceswarm_faces faces;
  faceswarm_embedding first, second, unknown;
  OK(faceswarm_recogniser_new(NULL, 0, &recogniser));
  OK(faceswarm_detect(detector, &image, &faces));
  OK(faceswarm_embed(recogniser, &image, &faces.items[0], &first));
  OK(faceswarm_embed(recogniser, &image, &faces.items[1], &second));
  OK(faceswarm_embed(recogniser, &image, &(faceswarm_face){.cx = NAN, .size = 50}, &unknown));
  CHECK(first.is_known && second.is_known && !unknown.is_known);
  CHECK(faceswarm_similarity(&first, &first) > 0.999 && faceswarm_similarity(&first, &second) < 0.9);
  CHECK(faceswarm_similarity(&first, &unknown) == 0 && faceswarm_similarity(NULL, &first) == 0);
  CHECK(faceswarm_recogniser_threshold(recogniser) < 1 && isinf(faceswarm_recogniser_threshold(NULL)));
  IS_NULL(faceswarm_embed(NULL, &image, faces.items, &first), "recogniser");
  IS_NULL(faceswarm_embed(recogniser, &image, NULL, &first), "face");
  IS_NULL(faceswarm_embed(recogniser, &image, faces.items, NULL), "embedding");
  faceswarm_recogniser_free(recogniser);
}

int main(int argc, char **argv) {
  CHECK(argc == 5 && strcmp(faceswarm_last_error(), "") == 0);
  size_t size;
  uint8_t *video = read_file(argv[1], &size);
  image = rgb_image(NULL, atoi(argv[2]), atoi(argv[3]));
  // Just one frame, so that Valgrind sees a read past its end.
  image.planes[0].data = video = realloc(video, image.planes[0].size);
  OK(faceswarm_detector_new(NULL, NULL, &detector));

  settings_and_models(argv[4]);
  bad_images();
  crops();
  tracking();
  identity();

  faceswarm_model_free(NULL);
  faceswarm_detector_free(NULL);
  faceswarm_tracker_free(NULL);
  faceswarm_recogniser_free(NULL);
  faceswarm_detector_free(detector);
  free(video);
}
