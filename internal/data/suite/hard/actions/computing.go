package actions

import (
	"cmp"
	"fmt"

	"github.com/astray-eval/astray/internal/data/suite/dialog"
)

// release has deployments that inherit one configuration, each with its own exceptions.
func release() scenario {
	const (
		service = "service string: The service's name, in one word."
		version = "version string: The version, as digits and dots."
		regions = "virginia|oregon|dublin|tokyo|sydney|mumbai"
		once    = " One call covers one environment, region and track."
	)
	settings := func(size ...string) []string {
		return append(append([]string{service, version}, size...),
			"environment production|staging=production: The environment.",
			"region "+regions+"=virginia: The region.", "track stable|canary=stable: The track.",
			"memory_mib integer=512: Memory of each replica, in MiB.",
			"cpu_millicores integer=1000: CPU of each replica, in thousandths of a core.",
			"log_level debug|info|warn|error=info: The level of logging.")
	}
	return scenario{
		name: "release",
		functions: []function{
			define("service.deploy", "Deploy a service with a fixed number of replicas."+once,
				settings("replicas integer: How many replicas.")...),
			define("service.deploy_autoscaled", "Deploy a service whose number of replicas follows its load."+once,
				settings("min_replicas integer: The fewest replicas.", "max_replicas integer: The most replicas.")...),
			define("alert.create", "Watch a service's production errors in one region, on all tracks.", service,
				"region "+regions+"=virginia: The region.", "error_percent integer: The share of errors that sets it off."),
			define("database.snapshot", "Take a snapshot of a service's database, for all regions.", service,
				"keep_days integer: How long it is kept."),
			define("release.announce", "Announce a release in a chat channel.", service, version,
				"channel ops|support|product: The channel."),
			define("service.delete", "Delete a service for good.", service),
		},
		goal: []string{"I need to deploy a service to production", "can you push a release to production for me"},
		remarks: []string{
			"the changelog is 300 lines long, nobody will read it", "code review took forever on this one",
			"my laptop fan sounds like a jet", "we used to do all this by hand back in 2016",
			"I'm on my third tea already", "the intern picked the release's nickname",
		},
		facts: []dialog.Fact{
			dialog.Needed("service", "which service it is", choices("billing|search|checkout|mailer|gateway"),
				`the service is "{}"`, `it's the service called "{}"`),
			dialog.Needed("version", "the version", choices("2.4.1|3.0.7|1.9.2|5.1.0|4.6.3"), "it's version {}",
				"we're shipping version {}").
				After("service", "its version is {}"),
			dialog.Needed("replicas", "the base replica count", dialog.Numbers(8, 24, 2),
				"the base count is {} replicas", "use a base count of {} replicas").WithSmall(dialog.Numbers(2, 9, 1)),
			dialog.Optional("region", "which region is the main one", choices("Oregon=oregon|Dublin=dublin"),
				"the main region is {}, not the default", "use {} as the main region instead of the default one"),
			dialog.Optional("second", "wanting a second region", choices("Tokyo=tokyo|Sydney=sydney|Mumbai=mumbai"),
				"besides the main region, production runs in {} with half the base count, all stable, same settings",
				"second production region: {}. stable track only, half the base replica count, same settings").
				After("replicas", "half that many go in a second production region, {}, on top. all stable, same settings"),
			dialog.Optional("spare", "the spare replicas", dialog.Numbers(3, 7, 2),
				"the main region's stable production gets {} spare replicas on top, nothing else does",
				"{} spare replicas beyond the base count, only for stable production in the main region"),
			dialog.Optional("staging", "wanting a staging deployment", dialog.Numbers(2, 5, 1),
				"staging gets its own deployment in the main region: a fixed {} replicas, stable track. "+
					"same settings unless I name an exception",
				"I want it on staging as well as production: main region, stable, exactly {} replicas, "+
					"same settings bar any exception I give"),
			flag("lean", "halving the memory", "one exception: staging replicas get half the memory of production ones",
				"on staging, halve the memory per replica compared to production").
				Needing("staging").After("staging", "except that those get half the memory of production ones"),
			dialog.Optional("memory", "the number of GiB per replica", dialog.Numbers(2, 6, 1),
				"{} GiB of memory per replica", "memory is {} GiB a replica"),
			dialog.Optional("cpu", "the CPU", choices("a quarter of a core=250|half a core=500|two cores=2000|three cores=3000"),
				"every replica gets {}", "CPU is {} per replica, everywhere"),
			dialog.Optional("logs", "the log level", choices("debug|warn|error"), "log level {} everywhere",
				"set all logging to {} level"),
			dialog.Optional("alert", "the error alerts", dialog.Numbers(2, 9, 1),
				"an alert at {}% errors in each production region", "every region with production needs an error alert, at {}%"),
			dialog.Optional("snapshot", "the snapshot", dialog.Numbers(2, 8, 1),
				"snapshot its database and keep that for {} weeks", "I want a database snapshot, kept {} weeks"),
			dialog.Optional("announce", "the announcement", choices("ops|support|product"),
				"announce the release in the {} channel", "the announcement goes in the {} channel"),
			dialog.Optional("canary", "the canary replicas", dialog.Numbers(2, 5, 1),
				"in the main region, {} of the base count of production replicas go on the canary track instead of stable",
				"move {} of the main region's production replicas from stable to canary, same settings").AgainstTheGuess(),
			dialog.Optional("autoscale", "autoscaling", choices("twice=2|three times=3|four times=4"),
				"each stable production deployment autoscales, from the count it would otherwise have up to {} that. "+
					"anything else stays fixed",
				"autoscale stable production in every region, and nothing else: min is what it would have had fixed, "+
					"max is {} the min").AgainstTheGuess(),
		},
		full: `Please deploy version {{.version}} of the service "{{.service}}" to production
			{{- with .region}}, with {{.}} as the main region{{end}}, at a base count of {{.replicas}} replicas.
			{{- with .canary}} In the main region, {{.}} of these go on the canary track rather than the stable one.{{end}}
			{{- with .spare}} The stable production deployment in the main region alone gets {{.}} spare replicas
			on top.{{end}}
			{{- with .second}} Production also runs in a second region, {{.}}, with half the base count, all stable.{{end}}
			{{- with .staging}} Deploy it to staging too, in the main region, with a fixed {{.}} replicas on the stable
			track.{{end}}
			{{- with .autoscale}} Every stable production deployment, and no other, should autoscale from the count that it
			would otherwise have up to {{.}} that count.{{end}}
			{{- with .memory}} Give each replica {{.}} GiB of memory.{{end}}
			{{- if .lean}} As an exception, a staging replica gets half the memory of a production one.{{end}}
			{{- with .cpu}} Each replica should have {{.}} of CPU.{{end}}
			{{- with .logs}} Use the log level "{{.}}" throughout.{{end}}
			{{- with .alert}} Create an alert at {{.}}% errors for each production region.{{end}}
			{{- with .snapshot}} Take a snapshot of the service's database, to be kept for {{.}} weeks.{{end}}
			{{- with .announce}} The release should be announced in the {{.}} channel.{{end}}`,
		calls: releaseCalls,
	}
}

func releaseCalls(v dialog.Values) (calls []call) {
	main, memory := cmp.Or(v.Code("region"), "virginia"), cmp.Or(1024*v.N("memory"), 512)
	base := args{
		"service": v.Code("service"), "version": v.Code("version"), "region": main,
		"memory_mib": memory, "cpu_millicores": v.N("cpu"), "log_level": v.Code("logs"),
	}
	production := func(region string, n int) {
		calls = append(calls, call{
			either(v.Has("autoscale"), "service.deploy_autoscaled", "service.deploy"),
			base.with(args{"region": region, "replicas": n, "min_replicas": n, "max_replicas": n * v.N("autoscale")}),
		})
		if v.Has("alert") {
			calls = append(calls, call{"alert.create", base.with(args{"region": region, "error_percent": v.N("alert")})})
		}
	}
	production(main, v.N("replicas")-v.N("canary")+v.N("spare"))
	if v.Has("second") {
		production(v.Code("second"), v.N("replicas")/2)
	}
	return append(calls, asked(v, []extra{
		{"canary", "service.deploy", base.with(args{"track": "canary", "replicas": v.N("canary")})},
		{"staging", "service.deploy", base.with(args{
			"environment": "staging", "replicas": v.N("staging"), "memory_mib": either(v.Has("lean"), memory/2, memory),
		})},
		{"snapshot", "database.snapshot", base.with(args{"keep_days": 7 * v.N("snapshot")})},
		{"announce", "release.announce", base.with(args{"channel": v.Code("announce")})},
	})...)
}

// timestamps returns places in a video, as minutes and seconds. Their numbers are seconds.
func timestamps(lo, hi, step int) []dialog.Value {
	values := dialog.Numbers(lo, hi, step)
	for i, v := range values {
		values[i].Text = fmt.Sprintf("%d:%02d", v.N/60, v.N%60)
	}
	return values
}

// clip has a range that is shifted, widened and cut, and exports that follow its ends.
func clip() scenario {
	const (
		file   = "file string: The name of the video file."
		start  = "start integer: Where it starts, in seconds into the file."
		end    = "end integer: Where it ends, in seconds into the file."
		folder = "folder exports|drafts|social|archive=exports: Where it is saved."
		gap    = 20 // seconds, in each value of the fact "gap"
	)
	picture := []string{
		file, start, end, folder,
		"width integer=0: In pixels; 0 keeps that of the file.",
		"height integer=0: In pixels; 0 keeps the proportions of the file.",
		"speed_percent integer=100: The speed of playing.",
		"fps integer=30: Frames a second.",
		"watermark none|logo|date|name=none: What is stamped on it.",
		"fade_out_ms integer=0: How long it fades at its end, in milliseconds.",
	}
	inSeconds := func(lo, hi int) []dialog.Value {
		values := dialog.Numbers(lo, hi, 5)
		for i := range values {
			values[i].Text += " seconds"
		}
		return values
	}
	return scenario{
		name: "clip",
		functions: []function{
			define("video.export", "Save one stretch of a video file as a video clip.", picture...),
			define("gif.export", "Save one stretch of a video file as an animated GIF.", picture...),
			define("audio.export", "Save the sound of one stretch of a video file.", file, start, end, folder,
				"format mp3|wav|flac: The format."),
			define("frame.export", "Save one frame of a video file as a still.", file, folder,
				"second integer: Where it is, in seconds into the file.", "format png|jpg|webp: The format."),
			define("file.delete", "Delete a file for good.", file),
		},
		goal: []string{"cut a clip out of a video for me", "I need a short video clip made from a longer recording"},
		remarks: []string{
			"I filmed this on a phone that's 6 years old", "my arm was so sore from holding the camera",
			"my aunt has been asking about this for ages", "I must have watched it 50 times by now",
			"the weather was lovely that day", "I once wanted to go to film school",
		},
		facts: []dialog.Fact{
			dialog.Needed("file", "the file name", choices("wedding.mp4|concert.mp4|lecture.mov|parade.mp4|match.mov"),
				"the file is {}", "take it from {}"),
			dialog.Needed("start", "the start mark", timestamps(65, 165, 10), "the start mark is at {}",
				"my start mark is {} into it").
				WithSmall(inSeconds(5, 25)),
			dialog.Needed("end", "the end mark", timestamps(275, 385, 10), "the end mark is at {}", "my end mark is {} into it").
				WithSmall(inSeconds(30, 60)).After("start", "and the matching end mark is at {}"),
			dialog.Optional("lead", "the lead-in", dialog.Numbers(2, 9, 1),
				"as a lead-in, the clip begins {} seconds of footage before the start mark",
				"lead-in: begin {} seconds earlier in the footage than my start mark"),
			dialog.Optional("tail", "running past the end mark", dialog.Numbers(3, 12, 1),
				"let the clip run {} seconds of footage past the end mark",
				"stop {} seconds later in the footage than my end mark").
				After("end", "let the clip run {} seconds of footage past that mark"),
			dialog.Optional("width", "the width", choices("480|640|960|1280"), "make the clip {} pixels wide",
				"clip width is {} pixels"),
			dialog.Optional("shape", "the aspect ratio", choices("16:9=9|4:3=12|2:1=8"), // the height at a width of 16
				"set the clip's height so that its aspect ratio is {}", "the clip's aspect ratio is {}, work out the height").
				Needing("width").After("width", "and whatever height gives that an aspect ratio of {}"),
			dialog.Optional("speed", "the speed", choices("half=50|one and a half times=150|double=200|triple=300"),
				"the clip should play at {} the normal speed", "playback is {} the usual speed"),
			dialog.Optional("fps", "the frame rate", choices("12|15|24|25"), "{} frames a second", "frame rate is {} fps"),
			dialog.Optional("watermark", "the watermark", choices("logo|date|name"),
				"stamp the {} watermark on all of the clip", "the clip's watermark is the {} one"),
			dialog.Optional("fade", "the fade", choices("half a second=500|a second and a half=1500|two seconds=2000"),
				"fade out over {} at the very end, and nowhere else", "just one fade-out, at the final end, lasting {}"),
			dialog.Optional("still", "the still", choices("png|jpg|webp"),
				"save one still as {}, of the very first frame that ends up in the clip",
				"I want a single {} still, taken right where the finished clip first begins"),
			dialog.Optional("audio", "the sound file", choices("mp3|wav|flac"),
				"one {} sound file, from where the finished clip first begins to where it finally ends, nothing cut out",
				"save the sound separately as one {}, from the finished clip's first moment to its very last, no cuts"),
			dialog.Optional("folder", "the folder", choices("drafts|social|archive"),
				"everything you save goes in the {} folder", "use the {} folder for all of it"),
			dialog.Optional("intro", "the intro", dialog.Numbers(11, 41, 6),
				"all my timestamps are from a copy with an intro of {} seconds in front. the file doesn't have it, so adjust",
				"I read every timestamp off a copy with an intro, so in the real file each is {} seconds earlier").AgainstTheGuess(),
			flag("gif", "the GIF", "the clip should be animated GIF rather than video, same settings",
				"no video output after all, do all of the clip as animated GIF").AgainstTheGuess(),
			dialog.Optional("gap", "the part to leave out", choices("3:00 to 3:20=180|3:25 to 3:45=205|3:50 to 4:10=230"),
				"leave out timestamps {}, so the clip is saved as two pieces, same settings",
				"the part at timestamps {} has to go. save what's before and after it as two pieces, same settings").AgainstTheGuess(),
		},
		full: `Please make {{if .gif}}an animated GIF{{else}}a video clip{{end}} from {{.file}}, with the start mark at
			{{.start}} and the end mark at {{.end}}.
			{{- with .gap}} Leave out the part from {{.}}, and save what comes before and after it as two pieces with the same
			settings.{{end}}
			{{- with .intro}} All these timestamps were read off a copy that begins with an intro of {{.}} seconds, which the
			file itself lacks.{{end}}
			{{- with .lead}} Begin {{.}} seconds of footage before the start mark.{{end}}
			{{- with .tail}} Continue for {{.}} seconds of footage past the end mark.{{end}}
			{{- with .width}} The clip should be {{.}} pixels wide
			{{- with $.shape}}, with the height set for an aspect ratio of {{.}}{{end}}.{{end}}
			{{- with .speed}} It should play at {{.}} the normal speed.{{end}}
			{{- with .fps}} Use a rate of {{.}} frames per second.{{end}}
			{{- with .watermark}} All of it should carry the {{.}} watermark.{{end}}
			{{- with .fade}} Fade out over {{.}}, at the very end only.{{end}}
			{{- with .still}} Save the very first frame of the finished clip as one {{.}} still.{{end}}
			{{- with .audio}} Save the sound as one {{.}} file with nothing cut out, from the finished clip's first moment
			to its last.{{end}}
			{{- with .folder}} Put everything in the {{.}} folder.{{end}}`,
		calls: func(v dialog.Values) []call {
			from, to := v.N("start")-v.N("intro")-v.N("lead"), v.N("end")-v.N("intro")+v.N("tail")
			cut, export := v.N("gap")-v.N("intro"), either(v.Has("gif"), "gif.export", "video.export")
			whole := args{
				"file": v.Code("file"), "start": from, "end": to, "folder": v.Code("folder"),
				"width": v.N("width"), "height": v.N("width") * v.N("shape") / 16,
				"speed_percent": v.N("speed"), "fps": v.N("fps"), "watermark": v.Code("watermark"),
			}
			last := whole.with(args{"start": either(v.Has("gap"), cut+gap, from), "fade_out_ms": v.N("fade")})
			return append([]call{{export, last}}, asked(v, []extra{
				{"gap", export, whole.with(args{"end": cut})},
				{"still", "frame.export", whole.with(args{"second": from, "format": v.Code("still")})},
				{"audio", "audio.export", whole.with(args{"format": v.Code("audio")})},
			})...)
		},
	}
}
