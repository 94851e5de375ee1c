// faceswarm: finds and follows faces. `make c-header` generates this file; do not edit it.
//
// A function that returns a status says why it failed in faceswarm_last_error().
// A pointer must be valid for its type, or NULL. NULL is refused, except where a comment allows it.
// The library keeps no pointer that it is given.
// One thread at a time may use an object, except that any number may share a model.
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
  // A NULL pointer, a buffer that is too small, a face without the id that it needs, or a reserved field that is not zero.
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

// What takes the place of a head.
typedef enum faceswarm_cover_style {
  // Its mean colours, blended smoothly.
  FACESWARM_BLUR = 1,
  // The same colours, as tiles.
  FACESWARM_MOSAIC = 2,
  // Black.
  FACESWARM_SOLID = 3,
} faceswarm_cover_style;

typedef enum faceswarm_event_type {
  // It comes before the first arrival in an empty scene.
  FACESWARM_OCCUPIED = 1,
  FACESWARM_ARRIVE = 2,
  FACESWARM_LEAVE = 3,
  // It follows the last departure.
  FACESWARM_VACANT = 4,
} faceswarm_event_type;

// Whom a framer shows.
typedef enum faceswarm_who {
  // The largest face near the middle, and one that moves before one that never has.
  FACESWARM_WHO_MAIN = 1,
  // The main face, and each other that fits beside it.
  FACESWARM_WHO_ALL = 2,
  // The track given to `faceswarm_framer_choose`.
  FACESWARM_WHO_CHOSEN = 3,
  // Whoever is at the pixel `at_x`, `at_y` at `at_time`, or first comes there afterwards.
  FACESWARM_WHO_AT = 4,
} faceswarm_who;

// Finds every place to hide in a video: small, faint and brief faces too, and heads that have turned away. It costs
// about as much as a detector on each frame that moves. A face that is missed still shows.
typedef struct faceswarm_covers faceswarm_covers;

// Finds the faces in still pictures. It keeps its buffers, so reuse one for many pictures.
typedef struct faceswarm_detector faceswarm_detector;

// Steers a steady crop that follows a tracker's faces, as a camera operator would.
typedef struct faceswarm_framer faceswarm_framer;

// Weights other than the default model's. It may be freed while detectors and trackers made from it live on.
typedef struct faceswarm_model faceswarm_model;

// Gives the tracks of one person one number, and splits a track that passes from one person to another. It makes
// mistakes, and more for some groups than for others: never use it to control access or to accuse anyone.
typedef struct faceswarm_people faceswarm_people;

// Tells whether two faces are one person. It makes mistakes, and more for some groups than for others: never use it
// to control access or to accuse anyone.
typedef struct faceswarm_recogniser faceswarm_recogniser;

// Follows the faces in one video, giving each a lasting id.
typedef struct faceswarm_tracker faceswarm_tracker;

// Tells who arrives and leaves. A visit goes on while its face is hidden or turns up as another track.
typedef struct faceswarm_visits faceswarm_visits;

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
  // A number that the tracks of one person share, from 1. It is 0 until `faceswarm_people_identify` knows it.
  uint64_t person;
  // No face was detected in this frame, and the head was followed by its look. The score is then 0, and the
  // landmarks, yaw and pitch are the last detection's, moved with the square.
  bool followed;
  uint32_t reserved[9];
} faceswarm_face;

// How to search. Start from faceswarm_default_settings().
typedef struct faceswarm_settings {
  // The same pixels, settings and seed give the same faces.
  uint64_t seed;
  // The smallest face to look for, in pixels; at least 8. With FACESWARM_AUTO it is 24 or, if that is more, a
  // thirtieth of the shorter side for a tracker and a fiftieth for a detector.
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

// Faces that the library gives belong to the object that gave them, and are valid until it gives others, is reset or
// is freed. Those that it takes may be anyone's, and `items` may be NULL if `count` is 0.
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

// How to frame. Start from faceswarm_default_framing_settings().
typedef struct faceswarm_framing_settings {
  // A `faceswarm_who`.
  uint32_t who;
  // The crop's width over its height. With FACESWARM_AUTO, the frame's.
  float aspect;
  // Multiplies the speed of every pan and zoom; 0.1 to 10.
  float speed;
  // The smallest crop is this many times smaller than the largest; 1 to 20.
  float max_zoom;
  // For FACESWARM_WHO_AT.
  float at_x;
  float at_y;
  double at_time;
  uint32_t reserved[8];
} faceswarm_framing_settings;

// An upright rectangle inside the frame, in pixels from its top left corner.
typedef struct faceswarm_crop {
  double left;
  double top;
  double width;
  double height;
} faceswarm_crop;

// A change in who is in view. Fields that its type lacks are 0.
typedef struct faceswarm_event {
  // The first track of the visit that begins or ends.
  uint64_t id;
  // Its person, or 0 if that is not known.
  uint64_t person;
  // For FACESWARM_LEAVE: from the first sighting to the last.
  double seconds;
  // A `faceswarm_event_type`.
  uint32_t type;
  uint32_t reserved[9];
} faceswarm_event;

// Events that belong to a `faceswarm_visits`, and are valid until it gives others or is freed.
typedef struct faceswarm_events {
  const struct faceswarm_event *items;
  size_t count;
} faceswarm_events;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's last failed call failed, in UTF-8. Never NULL, and valid until the thread's next failure.
const char *faceswarm_last_error(void);

// The library's release, such as "0.2.0".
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
// confirmation. Only the squares are set, and asking again replaces them. To hide faces, use `faceswarm_covers`.
enum faceswarm_status faceswarm_tracker_unreported(struct faceswarm_tracker *tracker, struct faceswarm_faces *faces);

// Whether the last frame began a shot: it was the first, changed size, or came after a cut, dissolve or wipe. It is
// false for NULL.
bool faceswarm_tracker_is_new_shot(const struct faceswarm_tracker *tracker);

// Forgets every face, as before a new video or after a seek. Ids start again at 1.
enum faceswarm_status faceswarm_tracker_reset(struct faceswarm_tracker *tracker);

// `tracker` may be NULL.
void faceswarm_tracker_free(struct faceswarm_tracker *tracker);

// `model` and `settings` may be NULL for the defaults. Whatever is FACESWARM_AUTO errs towards finding more, and
// `smoothing` is not used.
enum faceswarm_status faceswarm_covers_new(const struct faceswarm_model *model,
                                           const struct faceswarm_settings *settings,
                                           struct faceswarm_covers **covers);

// The places to hide in the next frame, each with its track's id. `time` is in seconds from any fixed moment.
enum faceswarm_status faceswarm_covers_find(struct faceswarm_covers *covers,
                                            const struct faceswarm_image *image,
                                            double time,
                                            struct faceswarm_faces *places);

// The places to hide in a still picture, which has no bearing on the video.
enum faceswarm_status faceswarm_covers_find_in_picture(struct faceswarm_covers *covers,
                                                       const struct faceswarm_image *image,
                                                       struct faceswarm_faces *places);

// Whether the last frame began a shot. It is false for NULL.
bool faceswarm_covers_is_new_shot(const struct faceswarm_covers *covers);

// `covers` may be NULL.
void faceswarm_covers_free(struct faceswarm_covers *covers);

// `settings` may be NULL for the defaults.
enum faceswarm_status faceswarm_framer_new(const struct faceswarm_framing_settings *settings,
                                           struct faceswarm_framer **framer);

// The part to show of the next frame, of this `width` and `height`, given a tracker's `faces` and the `time` that it
// was given. The crop jumps if the frame `is_new_shot`, and otherwise glides.
enum faceswarm_status faceswarm_framer_aim(struct faceswarm_framer *framer,
                                           struct faceswarm_faces faces,
                                           uint32_t width,
                                           uint32_t height,
                                           double time,
                                           bool is_new_shot,
                                           struct faceswarm_crop *crop);

// For FACESWARM_WHO_CHOSEN: the id of the track to show from now on, and then any other track of its person. 0 is
// nobody.
enum faceswarm_status faceswarm_framer_choose(struct faceswarm_framer *framer, uint64_t track);

// Call it before the first frame after the source has stalled. No time passes in a gap.
enum faceswarm_status faceswarm_framer_note_gap(struct faceswarm_framer *framer);

// The id of the main face that it shows. It is 0 for nobody, and for NULL.
uint64_t faceswarm_framer_shown(const struct faceswarm_framer *framer);

// `framer` may be NULL.
void faceswarm_framer_free(struct faceswarm_framer *framer);

// The main face, in a crop of the frame's shape, at speed 1 and a zoom of up to 3.
struct faceswarm_framing_settings faceswarm_default_framing_settings(void);

// Paints over each of `faces` in the `size` bytes at `pixels`, whose rows start `stride` bytes apart. `channels` is
// 1 for grey, 3 for colours in any order, or 4 for those and then alpha. `style` is a `faceswarm_cover_style`.
enum faceswarm_status faceswarm_hide(uint8_t *pixels,
                                     size_t size,
                                     uint32_t width,
                                     uint32_t height,
                                     uint32_t channels,
                                     size_t stride,
                                     struct faceswarm_faces faces,
                                     uint32_t style);

// Reads the `size` bytes of an identity network's file. NULL and 0 give the built-in one.
enum faceswarm_status faceswarm_people_new(const uint8_t *data, size_t size, struct faceswarm_people **people);

// A tracker's `faces` again, each with its person once that is known. Call it for every frame. A track that has
// passed to someone else gets a new id, and later tracks' ids make room for it.
enum faceswarm_status faceswarm_people_identify(struct faceswarm_people *people,
                                                const struct faceswarm_image *image,
                                                double time,
                                                struct faceswarm_faces faces,
                                                struct faceswarm_faces *identified);

// The id of the track in the last frame that is most like the person in a `photo`, or 0 if none is like enough.
// Pass the `last` answer. It stands while that track is out of view, and until it is clearly a stranger's.
enum faceswarm_status faceswarm_people_find(const struct faceswarm_people *people,
                                            const struct faceswarm_embedding *photo,
                                            uint64_t last,
                                            uint64_t *track);

// How many have been told apart. It is 0 for NULL.
uint64_t faceswarm_people_count(const struct faceswarm_people *people);

// `people` may be NULL.
void faceswarm_people_free(struct faceswarm_people *people);

// `leave_after` is the seconds of absence that end a visit: 0 to 86400, or FACESWARM_AUTO for 3. If it
// `expects_persons`, an arrival waits up to 1.5 s for its face's person.
enum faceswarm_status faceswarm_visits_new(float leave_after, bool expects_persons, struct faceswarm_visits **visits);

// The events of the next frame, given a tracker's `faces` and the `time` that it was given.
enum faceswarm_status faceswarm_visits_update(struct faceswarm_visits *visits,
                                              struct faceswarm_faces faces,
                                              double time,
                                              struct faceswarm_events *events);

// The events at the video's end, when everyone leaves.
enum faceswarm_status faceswarm_visits_finish(struct faceswarm_visits *visits, struct faceswarm_events *events);

// Call it before the first frame after the source has stalled. Nobody leaves in a gap.
enum faceswarm_status faceswarm_visits_note_gap(struct faceswarm_visits *visits);

// `visits` may be NULL.
void faceswarm_visits_free(struct faceswarm_visits *visits);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FACESWARM_H */
