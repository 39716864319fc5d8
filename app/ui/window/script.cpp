#include "app/ui/window/script.h"

#include "app/support/text.h"
#include "app/ui/inspector/findings_panel.h"
#include "app/ui/inspector/inspector.h"
#include "app/ui/inspector/summary_panel.h"
#include "app/ui/views/timeline/timeline_view.h"
#include "app/ui/window/main_window.h"
#include "app/ui/window/target_bar.h"
#include "app/ui/window/window_driver.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/scenario/knobs.h"

#include <QBuffer>
#include <QDialog>
#include <QProcess>

#include <algorithm>
#include <ostream>

namespace smscope {
namespace {

double scriptNumber(const QString& text) {
    const auto number = parse_number(text.toStdString());
    return number ? *number : static_cast<double>(parse_bytes(text.toStdString()));
}

int scriptCount(const QString& text, int least, int most) {
    const double number = scriptNumber(text);
    if (number < least || number > most) {
        fail(ErrorKind::bad_input, "{} is not between {} and {}.", text.toStdString(), least, most);
    }
    return static_cast<int>(number);
}

class ScriptRunner {
public:
    ScriptRunner(MainWindow& window, std::ostream& out) : m_window(window), m_driver(window), m_out(out) {}

    void run(const QStringList& words) {
        const std::vector<Verb> all = verbs();
        const auto verb = std::ranges::find_if(
            all, [&](const Verb& each) { return (words.join(' ') + ' ').startsWith(each.name + ' '); });
        if (verb == all.end()) {
            std::vector<std::string> names;
            std::ranges::transform(all, std::back_inserter(names),
                                   [](const Verb& each) { return each.name.toStdString(); });
            fail(ErrorKind::bad_input, "'{}' is not a command. They are: {}.", words.join(' ').toStdString(),
                 join(names, ", "));
        }
        const QStringList args = words.mid(verb->name.count(' ') + 1);
        const QStringList usage = verb->usage.split(' ', Qt::SkipEmptyParts);
        const qsizetype optional = verb->usage.count('[');
        if (args.size() < usage.size() - optional ||
            (args.size() > usage.size() && !verb->usage.endsWith("..."))) {
            fail(ErrorKind::bad_input, "Write it as: {} {}", verb->name.toStdString(),
                 verb->usage.toStdString());
        }
        m_driver.waitUntilIdle();
        if (verb->name != "expect error" && verb->name != "screenshot") {
            failOnShownError();
        }
        verb->act(args);
    }

    void finish() {
        m_driver.waitUntilIdle();
        failOnShownError();
    }

private:
    struct Verb {
        QString name;
        QString usage;
        std::function<void(const QStringList&)> act;
    };

    std::vector<Verb> verbs() {
        Session& session = m_window.session();
        return {
            {"target simulator", "", [this](const QStringList&) { pick({}); }},
            {"target what-if", "", [this](const QStringList&) { pick({Target::Kind::whatIf}); }},
            {"target gpu", "[N] [PREFIX]",
             [this](const QStringList& args) {
                 pickGpu(scriptCount(args.value(0, "0"), 0, 1023), args.value(1));
             }},
            {"device", "NAME", [&](const QStringList& args) { session.setDevice(args[0].toStdString()); }},
            {"open", "FILE...", [this](const QStringList& args) { m_window.documents().open(args); }},
            {"launch", "NAME",
             [&](const QStringList& args) {
                 session.chooseLaunch(find_launch(session.scenario(), args[0].toStdString()));
             }},
            {"set", "KNOB VALUE...",
             [this](const QStringList& args) { m_driver.setKnob(args[0], args.mid(1).join(' ')); }},
            {"drag", "KNOB FROM TO [STEPS]", [this](const QStringList& args) { drag(args); }},
            {"press", "TEXT...", [this](const QStringList& args) { m_driver.press(args.join(' ')); }},
            {"size", "WxH",
             [this](const QStringList& args) {
                 m_window.resize(scriptCount(args[0].section('x', 0, 0), 100, 8000),
                                 scriptCount(args[0].section('x', 1), 100, 8000));
             }},
            {"timeout", "SECONDS",
             [this](const QStringList& args) { m_driver.setTimeout(scriptCount(args[0], 1, 1'000'000)); }},
            {"select", "BLOCK...", [this](const QStringList& args) { select(args.join(' ')); }},
            {"expect source", "SOURCE",
             [this](const QStringList& args) { expectSource(args[0].toStdString()); }},
            {"expect text", "TEXT...", [this](const QStringList& args) { expectText(args.join(' ')); }},
            {"expect error", "TEXT...", [this](const QStringList& args) { expectError(args.join(' ')); }},
            {"expect latency", "MS",
             [this](const QStringList& args) { expectLatency(scriptNumber(args[0])); }},
            {"print latency", "", [this](const QStringList&) { printLatency(); }},
            {"print summary", "", [this](const QStringList&) { printSummary(); }},
            {"save", "FILE", [this](const QStringList& args) { save(args[0]); }},
            {"screenshot", "FILE", [this](const QStringList& args) { screenshot(args[0]); }},
        };
    }

    void failOnShownError() const {
        if (const Notice& notice = m_window.noticeBar().notice();
            !notice.text.isEmpty() && notice.tone == Tone::error) {
            fail(ErrorKind::bad_input, "Before this, the window reported: {}", notice.text.toStdString());
        }
    }

    void pick(const Target& target) {
        if (!m_window.targetBar().pick(target)) {
            fail(ErrorKind::bad_input, "The window does not offer that target now.");
        }
    }

    void pickGpu(int gpu, const QString& via) {
        if (!via.isEmpty() && !m_window.settings().remoteTargets.contains(via)) {
            m_window.changeSettings([&](WindowSettings& settings) { settings.remoteTargets << via; });
        }
        m_window.hosts().search(via);
        m_driver.waitUntilIdle();
        if (const QString problem = m_window.hosts().problem(via); !problem.isEmpty()) {
            fail(ErrorKind::no_gpu, "{}", problem.toStdString());
        }
        pick({Target::Kind::gpu, via, gpu});
    }

    void drag(const QStringList& args) {
        m_driver.forgetLatencies();
        m_driver.dragKnob(args[0], scriptNumber(args[1]), scriptNumber(args[2]),
                          scriptCount(args.value(3, "20"), 1, 10000));
    }

    void select(const QString& block) {
        if (!m_window.view().findBlock(block)) {
            fail(ErrorKind::bad_input, "The picture has no block {}.", block.toStdString());
        }
    }

    void expectSource(const std::string& wanted) {
        const Session& session = m_window.session();
        if (!session.picture() || !session.pictureIsCurrent()) {
            fail(ErrorKind::bad_input, "The picture does not show what the knobs say.");
        }
        if (const std::string_view source = to_string(session.picture()->source()); source != wanted) {
            fail(ErrorKind::bad_input, "The picture is {}, not {}.", source, wanted);
        }
    }

    void expectText(const QString& text) const {
        if (m_driver.visibleTexts().filter(text).isEmpty()) {
            fail(ErrorKind::bad_input, "The window does not say '{}'.", text.toStdString());
        }
    }

    void expectError(const QString& text) const {
        const Notice& notice = m_window.noticeBar().notice();
        if (notice.tone != Tone::error || !notice.text.contains(text)) {
            fail(ErrorKind::bad_input, "The window shows no error with '{}'. {}", text.toStdString(),
                 notice.text.toStdString());
        }
        m_window.noticeBar().dismiss();
    }

    using Latency = WindowDriver::Latency;

    [[nodiscard]] double quantile(double Latency::* part, double share = 0.5) const {
        std::vector<Latency> sorted = m_driver.latencies();
        if (sorted.empty()) {
            fail(ErrorKind::bad_input, "No knob has given a new picture yet.");
        }
        std::ranges::sort(sorted, {}, part);
        return sorted[std::min(sorted.size() - 1, static_cast<size_t>(share * double(sorted.size())))].*part;
    }

    void expectLatency(double mostMs) const {
        if (const double median = quantile(&Latency::totalMs); median > mostMs) {
            fail(ErrorKind::timeout, "Knob to picture took {:.1f} ms (median), more than {} ms.", median,
                 mostMs);
        }
    }

    void printLatency() {
        m_out << fmt::format(
            "Knob to painted picture: median {:.1f} ms (run {:.1f}, index {:.1f}, paint {:.1f}), "
            "least {:.1f} ms, most {:.1f} ms, over {}\n",
            quantile(&Latency::totalMs), quantile(&Latency::runMs), quantile(&Latency::indexMs),
            quantile(&Latency::restMs), quantile(&Latency::totalMs, 0), quantile(&Latency::totalMs, 1),
            format_count(std::ssize(m_driver.latencies()), "picture"));
    }

    void printSummary() {
        const Summary& summary = m_window.inspector().summary().summary();
        if (const TimelinePtr& picture = m_window.session().picture()) {
            m_out << "Source: " << to_string(picture->source()) << '\n';
        }
        for (const Fact& fact : summary.whole + summary.launch + summary.details) {
            m_out << fact.name.toStdString() << ": " << fact.value.toStdString() << '\n';
        }
        for (const QString& note : summary.notes) {
            m_out << "Note: " << note.toStdString() << '\n';
        }
        for (const WordedFinding& finding : m_window.inspector().findings().findings()) {
            m_out << "Finding: " << finding.title << '\n';
        }
    }

    void save(const QString& path) {
        if (path.endsWith(".json") && m_window.session().hasKnobs()) {
            m_window.documents().saveScenario(path);
        } else if (path.endsWith(".smtrace") && m_window.session().picture()) {
            m_window.documents().saveTrace(path);
        } else {
            fail(ErrorKind::bad_input, "save writes the picture as .smtrace, or the knobs as .json.");
        }
    }

    void screenshot(const QString& path) const {
        QWidget* front = &m_window;
        for (QDialog* dialog : m_window.findChildren<QDialog*>()) {
            front = dialog->isVisible() ? dialog : front;
        }
        QBuffer png;
        front->grab().save(&png, "PNG");
        write_file(toPath(path), png.data().toStdString());
    }

    MainWindow& m_window;
    WindowDriver m_driver;
    std::ostream& m_out;
};

} // namespace

void runScript(MainWindow& window, const QString& script, const QString& origin, std::ostream& out) {
    ScriptRunner runner(window, out);
    std::string place;
    try {
        int number = 0;
        for (const QString& line : script.split('\n')) {
            place = fmt::format("line {}", ++number);
            if (const QStringList words = QProcess::splitCommand(line);
                !words.isEmpty() && !words[0].startsWith('#')) {
                runner.run(words);
            }
        }
        place = "at its end";
        runner.finish();
    } catch (const Error& error) {
        fail(error.kind(), "{}, {}: {}", origin.toStdString(), place, error.what());
    }
}

} // namespace smscope
