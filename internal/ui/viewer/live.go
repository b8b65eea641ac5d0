package viewer

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/astray-eval/astray/internal/store"
)

// A version tells one state of a store's files from another.
type version struct {
	size, written int64 // bytes, and Unix nanoseconds
	settling      int64 // the present second, if the last write is recent
	live          bool  // another process is writing the store
}

// A commit becomes visible a little after it is written, and file times are
// coarse, so for this long after a write the version keeps changing.
const settleTime = 3 * time.Second

func versionOf(path string) (v version) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil && info.Size() > 0 { // a reader makes an empty log
			v.size, v.written = v.size+info.Size(), max(v.written, info.ModTime().UnixNano())
			v.live = name != path && locked(path)
		}
	}
	if time.Since(time.Unix(0, v.written)).Abs() < settleTime {
		v.settling = time.Now().Unix()
	}
	return v
}

// locked reports whether a [store.Writer] has the store. To ask takes the lock for
// an instant, so it is asked only when there is a log, as there always is with a writer.
func locked(path string) bool {
	lock := flock.New(path+".lock", flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// playing reports whether the run is being played now.
func (r *visit) playing(s *study) bool { return r.version.live && s.stored.ID == r.runs[0].ID }

func (v version) String() string {
	return fmt.Sprintf("%x.%x.%x.%t", v.size, v.written, v.settling, v.live)
}

func (v version) sameData(w version) bool {
	v.live = w.live
	return v == w
}

// An upgradedCopy is a store of an older format as the viewer first read it. It
// is kept, since to upgrade a store takes far longer than to show a page.
type upgradedCopy struct {
	mu    sync.Mutex
	store *store.Store
	of    version
}

// open opens the store for one reading.
func (v *Viewer) open(ctx context.Context) (*store.Store, error) {
	u, now := &v.upgraded, versionOf(v.path)
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.store != nil && u.of.size == now.size && u.of.written == now.written {
		return u.store.Share(), nil
	}
	st, err := store.Open(ctx, v.path)
	if err != nil || !st.IsCopy() || u.store != nil {
		return st, err
	}
	u.store, u.of = st, now
	return st.Share(), nil
}

func (u *upgradedCopy) close() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.store != nil {
		_ = u.store.Close() // it was only read
	}
}

const (
	maxCached = 32

	// What took longer than this to read is read again in the background, while
	// pages show the old value.
	slowRead = 100 * time.Millisecond
	// Such readings are apart by so many times their length, to leave the
	// processor to the run.
	restFactor = 3
)

// A cache holds the values last used, each as read from some version of the store.
type cache[T any] struct {
	mu      sync.Mutex
	entries []*entry[T] // the last used is last
}

type entry[T any] struct {
	key string

	mu sync.Mutex
	reading[T]
	renewing bool
}

type reading[T any] struct {
	value   T
	version version
	ended   time.Time // zero if there is no value
	took    time.Duration
}

// get returns the value under key, reading it if need be. If the value is out
// of date it marks the visit as stale.
func (c *cache[T]) get(r *visit, key string, read func(context.Context, *store.Store) (T, error)) (_ T, err error) {
	ctx := context.WithoutCancel(r.ctx) // the next page will want the value too
	readAt := r.version
	if r.stale { // read may draw on what is out of date
		readAt = version{}
	}
	e := c.entry(key)
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case !e.ended.IsZero() && e.version.sameData(r.version):
	case e.took < slowRead:
		e.reading, err = take(ctx, r.Viewer, readAt, read)
	default:
		if !e.renewing && time.Since(e.ended) > restFactor*e.took {
			e.renewing = true
			go func() {
				next, _ := take(ctx, r.Viewer, readAt, read) // on an error, the next page reads for itself
				e.mu.Lock()
				defer e.mu.Unlock()
				e.reading, e.renewing = next, false
			}()
		}
		r.stale = true
	}
	return e.value, err
}

func take[T any](ctx context.Context, v *Viewer, at version, read func(context.Context, *store.Store) (T, error)) (reading[T], error) {
	began := time.Now()
	st, err := v.open(ctx)
	if err != nil {
		return reading[T]{}, err
	}
	defer st.Close()
	value, err := read(ctx, st)
	if err != nil {
		return reading[T]{}, err
	}
	return reading[T]{value, at, time.Now(), time.Since(began)}, nil
}

func (c *cache[T]) entry(key string) *entry[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := &entry[T]{key: key}
	if i := slices.IndexFunc(c.entries, func(e *entry[T]) bool { return e.key == key }); i >= 0 {
		e = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	} else if len(c.entries) == maxCached {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	c.entries = append(c.entries, e)
	return e
}
