// faceswarm: finds and follows faces. `make c-header` generates this file; do not edit it.
//
// A function that returns a status says why it failed in faceswarm_last_error().
// A pointer must be valid for its type, or NULL. NULL is refused, except where a comment allows it.
// The library keeps no pointer that it is given.
// One thread at a time may use a detector, tracker or recogniser. Any number may share a model.
// Fields named `reserved` must be zero: later releases will use them, so that no struct changes size.

#ifndef FACESWARM_H
#define FACESWARM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Leaves a setting to the library.
#define FACESWARM_AUTO -1.0

#define FACESWARM_EMBEDDING_LEN 128

// How a call ended. Later releases may add failures.
typedef enum faceswarm_status {
  FACESWARM_OK = 0,
  // A NULL pointer, a buffer that is too small, or a reserved field that is not zero.
  FACESWARM_BAD_ARGUMENT = 1,
  // An unknown format, planes that do not hold the picture, or one past 400 megapixels or 65535 a side.
  FACESWARM_BAD_IMAGE = 2,
  // A number out of its range.
  FACESWARM_BAD_SETTING = 3,
  // Bytes that are not a model of the right kind.
  FACESWARM_BAD_MODEL = 4,
  // A fault in the library. Free the object that was in use.
  FACESWARM_INTERNAL_ERROR = 5,
} faceswarm_status;

// How 8-bit pixels lie in memory. YCbCr may have either range and any of the usual matrices.
typedef enum faceswarm_format {
  FACESWARM_GRAY = 1,
  FACESWARM_RGB = 2,
  // As OpenCV has them.
  FACESWARM_BGR = 3,
  // The fourth byte is ignored.
  FACESWARM_RGBA = 4,
  FACESWARM_BGRA = 5,
  // Y, Cb, Y and Cr for each pair of pixels, as most webcams give.
  FACESWARM_YUYV = 6,
  // Two planes: luma, then a Cb and a Cr byte for each 2x2 pixels.
  FACESWARM_NV12 = 7,
  // Three planes: luma, then Cb and Cr at half the width and height, rounded up.
  FACESWARM_I420 = 8,
} faceswarm_format;

// Finds the faces in still pictures. It keeps its buffers, so reuse one for many pictures.
typedef struct faceswarm_detector faceswarm_detector;

// Weights other than the default model's. It may be freed while detectors and trackers made from it live on.
typedef struct faceswarm_model faceswarm_model;

// Tells whether two faces are one person. It makes mistakes, and more for some groups than for others: never use it
// to control access or to accuse anyone.
typedef struct faceswarm_recogniser faceswarm_recogniser;

// Follows the faces in one video, giving each a lasting id.
typedef struct faceswarm_tracker faceswarm_tracker;

// Rows of bytes.
typedef struct faceswarm_plane {
  const uint8_t *data;
  // How many bytes `data` holds. The library reads no further.
  size_t size;
  // Bytes from the start of one row to the start of the next.
  size_t stride;
} faceswarm_plane;

// A picture, which is read in place.
typedef struct faceswarm_image {
  // A `faceswarm_format`.
  uint32_t format;
  uint32_t width;
  uint32_t height;
  // Those that the format does not have are ignored.
  struct faceswarm_plane planes[3];
  uint32_t reserved[8];
} faceswarm_image;

// A rotated square, in pixels from the centre of the top-left pixel, with y pointing down.
typedef struct faceswarm_face {
  // The track's number, from 1. It is 0 from a detector.
  uint64_t id;
  // Halfway between the midpoint of the eyes and the centre of the mouth.
  float cx;
  float cy;
  // The side: about forehead to chin.
  float size;
  // Degrees from -180 to 180, clockwise on screen, 0 when upright.
  float roll;
  // Degrees by which the nose turns to the right of the upright face.
  float yaw;
  // Degrees by which the nose rises.
  float pitch;
  // From 0 to 1; higher is surer.
  float score;
  // x and y of the eye on the left of the upright face, the other eye, the nose tip, and the left and right
  // mouth corners.
  float landmarks[5][2];
  // Whether `yaw` and `pitch` are known. The paper model gives neither these nor landmarks.
  bool has_direction;
  bool has_landmarks;
  uint32_t reserved[12];
} faceswarm_face;

// How to search. Start from faceswarm_default_settings().
typedef struct faceswarm_settings {
  // The same pixels, settings and seed give the same faces.
  uint64_t seed;
  // The smallest face to look for, in pixels; at least 8. With FACESWARM_AUTO a tracker takes a tenth of the
  // shorter side, and a detector 24 or a fiftieth of the shorter side if that is more.
  float min_face;
  // The largest. With FACESWARM_AUTO, one that fills the picture.
  float max_face;
  // The largest tilt either way, 0 to 180 degrees. With FACESWARM_AUTO, the model's own.
  float max_roll;
  // The least score to report, 0 to 1. With FACESWARM_AUTO, the model's own.
  float threshold;
  // Multiplies the search budget; 0.05 to 100.
  float effort;
  // How strongly a tracker steadies slow faces; 0 (off) to 100.
  float smoothing;
  // The most threads that one search may use. At 1 the library starts none.
  uint32_t threads;
  uint32_t reserved[15];
} faceswarm_settings;

// Faces that belong to a detector or a tracker, and are valid until it searches again, is reset or is freed.
typedef struct faceswarm_faces {
  const struct faceswarm_face *items;
  size_t count;
} faceswarm_faces;

// The vector that stands for a face. In many places the law treats it as biometric data.
typedef struct faceswarm_embedding {
  // Of unit length, or all zero if the face is not known.
  float values[FACESWARM_EMBEDDING_LEN];
  // False if the face is too small, blurred or turned away.
  bool is_known;
} faceswarm_embedding;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed, in UTF-8. Never NULL, and valid until the thread's next failure.
const char *faceswarm_last_error(void);

// The library's release, such as "0.1.0".
const char *faceswarm_version(void);

// Writes the face's square to `rgb`, turned upright and scaled to `side` by `side` pixels of red, green and blue.
// `side` is 1 to 4096, and `rgb_size` at least 3 * side * side. For the hair and chin too, pass a copy of the face
// with 1.5 times the size. YCbCr is read as BT.601 with black at 16.
enum faceswarm_status faceswarm_upright_crop(const struct faceswarm_image *image,
                                             const struct faceswarm_face *face,
                                             uint32_t side,
                                             uint8_t *rgb,
                                             size_t rgb_size);

// The published detector: a linear SVM, one face a picture.
enum faceswarm_status faceswarm_model_paper(struct faceswarm_model **model);

// Reads the `size` bytes of a model file.
enum faceswarm_status faceswarm_model_from_bytes(const uint8_t *data, size_t size, struct faceswarm_model **model);

// `model` may be NULL.
void faceswarm_model_free(struct faceswarm_model *model);

// Seed 0, effort 1, smoothing 1, one thread, and FACESWARM_AUTO for the rest.
struct faceswarm_settings faceswarm_default_settings(void);

// `model` and `settings` may be NULL for the defaults.
enum faceswarm_status faceswarm_detector_new(const struct faceswarm_model *model,
                                             const struct faceswarm_settings *settings,
                                             struct faceswarm_detector **detector);

// The faces in a picture, surest first.
enum faceswarm_status faceswarm_detect(struct faceswarm_detector *detector,
                                       const struct faceswarm_image *image,
                                       struct faceswarm_faces *faces);

// `detector` may be NULL.
void faceswarm_detector_free(struct faceswarm_detector *detector);

// Reads the `size` bytes of an identity network's file. NULL and 0 give the built-in one.
enum faceswarm_status faceswarm_recogniser_new(const uint8_t *data,
                                               size_t size,
                                               struct faceswarm_recogniser **recogniser);

// The embedding of `face` in `image`, at any roll.
enum faceswarm_status faceswarm_embed(struct faceswarm_recogniser *recogniser,
                                      const struct faceswarm_image *image,
                                      const struct faceswarm_face *face,
                                      struct faceswarm_embedding *embedding);

// From -1 to 1: about 0 for strangers. It is 0 if either is NULL or not known.
float faceswarm_similarity(const struct faceswarm_embedding *a, const struct faceswarm_embedding *b);

// The least similarity for "the same person". About one pair of strangers in a thousand reaches it. For NULL it is
// infinity, which no pair reaches.
float faceswarm_recogniser_threshold(const struct faceswarm_recogniser *recogniser);

// `recogniser` may be NULL.
void faceswarm_recogniser_free(struct faceswarm_recogniser *recogniser);

// `model` and `settings` may be NULL for the defaults.
enum faceswarm_status faceswarm_tracker_new(const struct faceswarm_model *model,
                                            const struct faceswarm_settings *settings,
                                            struct faceswarm_tracker **tracker);

// The confirmed faces in view in the next frame, by id. `time` is in seconds from any fixed moment.
enum faceswarm_status faceswarm_track(struct faceswarm_tracker *tracker,
                                      const struct faceswarm_image *image,
                                      double time,
                                      struct faceswarm_faces *faces);

// Where faces may be that the last frame did not report: tracks hidden for the moment, and new ones awaiting
// confirmation. Cover these too when hiding faces. Only the squares are set, and asking again replaces them.
enum faceswarm_status faceswarm_tracker_unreported(struct faceswarm_tracker *tracker, struct faceswarm_faces *faces);

// Forgets every face, as before a new video or after a seek. Ids start again at 1.
enum faceswarm_status faceswarm_tracker_reset(struct faceswarm_tracker *tracker);

// `tracker` may be NULL.
void faceswarm_tracker_free(struct faceswarm_tracker *tracker);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FACESWARM_H */
