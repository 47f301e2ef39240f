/* Work for x264, most of whose time goes to assembly with no unwind data. */
#include <stdint.h>
#include <stdlib.h>
#include <time.h>
#include <x264.h>

static x264_t *encoder;
static x264_picture_t picture;

__attribute__((constructor)) static void open_encoder(void)
{
    const char *const asked = getenv("SIDE");
    const int side = asked ? (int)strtol(asked, NULL, 10) : 320;
    x264_param_t settings;

    x264_param_default_preset(&settings, "medium", "zerolatency");
    settings.i_width = settings.i_height = side;
    settings.i_threads = 1;
    settings.i_log_level = X264_LOG_ERROR;
    encoder = x264_encoder_open(&settings);
    if (!encoder || x264_picture_alloc(&picture, X264_CSP_I420, side, side) != 0)
        abort();
}

static void encode_frame(void)
{
    const int side = picture.img.i_stride[0], time = (int)picture.i_pts++;
    x264_picture_t encoded;
    x264_nal_t *units;
    int count;

    for (int i = 0; i < side * side * 3 / 2; i++)
        picture.img.plane[0][i] = (uint8_t)((i % side + time) * (i / side + 2 * time) / 8);
    if (x264_encoder_encode(encoder, &units, &count, &picture, &encoded) < 0)
        abort();
}

void encode(void)
{
    encode_frame();
    encode_frame();
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC)
        encode_frame();
}
