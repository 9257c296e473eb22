/* Runs fragment shaders on the Mesa driver that GALLIUM_DRIVER names, for as long as its input lasts.
 *
 * A request is a shader's length in bytes, a number of pixels, a line break, the shader, and 16
 * words for each pixel: three inputs and a uniform. The answer is one line, with four words for
 * each pixel or else a message. A discarded pixel keeps the words of `blank`.
 */
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

static const GLuint blank[4] = {0xdeadbeef, 0xdeadbeef, 0xdeadbeef, 0xdeadbeef};

/* Of processor time for one shader, which takes a few hundredths. Mesa's compiler can loop for ever. */
static const struct itimerval patience = {.it_value.tv_sec = 5};

static const char *vertex_source =
    "#version 450\n"
    "layout(location = 0) in uvec4 words[3];\n"
    "layout(location = 0) flat out ivec4 ints;\n"
    "layout(location = 1) flat out uvec4 uints;\n"
    "layout(location = 2) flat out vec4 floats;\n"
    "void main() {\n"
    "    ints = ivec4(words[0]); uints = words[1]; floats = uintBitsToFloat(words[2]);\n"
    "    gl_Position = vec4(0, 0, 0, 1);\n"
    "}\n";

static int open_context(void) {
    static const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return 0;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    const char *driver = getenv("GALLIUM_DRIVER");
    return driver && context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) &&
           strstr((const char *)glGetString(GL_RENDERER), driver);
}

/* One pixel to draw into, and the pipeline with its vertex shader. */
static GLuint set_up(void) {
    GLuint pixel, frame, array, buffer, pipeline;
    glCreateRenderbuffers(1, &pixel);
    glNamedRenderbufferStorage(pixel, GL_RGBA32UI, 1, 1);
    glCreateFramebuffers(1, &frame);
    glNamedFramebufferRenderbuffer(frame, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixel);
    glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glViewport(0, 0, 1, 1);
    glCreateVertexArrays(1, &array);
    glBindVertexArray(array);
    glCreateBuffers(1, &buffer);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
    glCreateProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex_source));
    return pipeline;
}

static void draw(GLuint words[16]) {
    GLuint result[4];
    for (int input = 0; input < 3; input++)
        glVertexAttribI4uiv(input, words + 4 * input);
    glBufferData(GL_UNIFORM_BUFFER, 4 * sizeof *words, words + 12, GL_STREAM_DRAW);
    glClearBufferuiv(GL_COLOR, 0, blank);
    glDrawArrays(GL_POINTS, 0, 1);
    glReadPixels(0, 0, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, result);
    printf("%u %u %u %u ", result[0], result[1], result[2], result[3]);
}

int main(void) {
    if (!open_context())
        return 1;
    GLuint pipeline = set_up();
    size_t length, pixels;
    while (scanf("%zu %zu", &length, &pixels) == 2 && getchar() == '\n') {
        char *source = calloc(length + 1, 1), log[256] = "";
        if (!source || fread(source, 1, length, stdin) != length)
            return 1;
        setitimer(ITIMER_PROF, &patience, NULL);
        GLint is_linked;
        GLuint program = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, (const char **)&source);
        glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
        if (is_linked) {
            glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, program);
        } else {
            glGetProgramInfoLog(program, sizeof log, NULL, log);
            printf("refused: %s", strtok(log, "\n") ? log : "");
        }
        while (pixels--) {
            GLuint words[16];
            for (int index = 0; index < 16; index++)
                if (scanf("%u", &words[index]) != 1)
                    return 1;
            if (is_linked)
                draw(words);
        }
        if (glGetError())
            printf("an OpenGL call failed");
        putchar('\n');
        fflush(stdout);
        glDeleteProgram(program);
        free(source);
    }
    return 0;
}
