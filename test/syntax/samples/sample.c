#include <stdio.h>
#define LIMIT 10 /* the most */
#define SWAP(a, b) \
  do { int t = a; a = b; b = t; } while (0)

typedef struct node {
  struct node *next, *previous;
  int (*visit)(struct node *);
  union { int number; char *text; };
  DECLARE_BITMAP(flags, LIMIT);
} __packed node_t;

typedef struct { int x; } point;
enum colour { RED, GREEN = 'g', BLUE };
extern int verbose;
static int counter __read_mostly = 1, *new;
static const char *const names[] __initconst = { "a{", "b" };
static DEFINE_MUTEX(lock);
int parse(const char __user *text) __THROW;
API_FUNC(int) wrapped(void);
Handle WINAPI open_handle(int flags);

static int __init
start(void) __acquires(lock)
{
  int local = 0; // not a definition
  list_for_each(item, &all) { local++; }
  return local;
}
EXPORT_SYMBOL(start);

#ifdef WIDE
long größe(long a) {
#else
int größe(int a) {
#endif
  return a;
}

#if 0
it's not code {
#elif defined(FAST)
void (*handler(int signal))(int) { return 0; }
#else
void slow(void) {}
#endif

SYSCALL_DEFINE1(dup, int, fd)
{
  return fd;
}

#define \
  WRAPPED_NAME 1
lock_t __private guard;
