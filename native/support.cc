// Functions that generated code calls.
#include <dlfcn.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdio>

namespace {

// Node may have made the pipe non-blocking, where stdio would drop output.
void writeError(const char* text, size_t length) {
  while (length > 0) {
    const ssize_t written = write(STDERR_FILENO, text, length);
    if (written >= 0) {
      text += written;
      length -= written;
    } else if (errno == EAGAIN) {
      pollfd stream{STDERR_FILENO, POLLOUT, 0};
      poll(&stream, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

}  // namespace

extern "C" void kal_put_byte(int byte) {
  const char character = static_cast<char>(byte);
  writeError(&character, 1);
}

extern "C" void kal_put_number(double number) {
  char text[328];
  // A NaN's sign depends on what made it.
  writeError(text, std::snprintf(text, sizeof text, "%f\n", std::isnan(number) ? NAN : number));
}

extern "C" double kal_lgamma(double x) {
  int sign;
  return lgamma_r(x, &sign);
}

extern "C" void* kal_vector_function(const char* name) {
  void* library = dlopen("libmvec.so.1", RTLD_NOW);
  return library ? dlsym(library, name) : nullptr;
}
