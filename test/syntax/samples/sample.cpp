namespace app::io {
template <class T, class U = int>
class API Reader final : public Base<T> {
  Q_OBJECT
 public:
  using Size = unsigned;
  explicit Reader(int size = {}) : size_{size}, name_("r") { int local; }
  ~Reader();
  virtual T read() const = 0;
  bool operator==(const Reader&) const = default;
  enum class Mode : char { kText, kBinary };

 private:
  int size_ GUARDED_BY(mutex_) = 1'000;
  const char* name_ = R"x(raw )" { )x";
};

template <class T, class U>
const T& Reader<T, U>::peek() { return first; }
int io::Pool::count = 0;
template <class T> concept Readable = requires(T t) { t.read(); };
}  // namespace app::io

extern "C" {
int plain(void);
}

TEST(Reader, ReadsAll) {
  int local;
}
