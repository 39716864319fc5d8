#pragma once

#include "app/ui/window/latencies.h"

#include <QElapsedTimer>
#include <QObject>

#include <functional>
#include <vector>

namespace smscope {

class KnobRow;
class MainWindow;

/// Works a window as a user does, through its widgets' own mouse and key handling. Throws Error when the
/// window has no such control.
class WindowDriver : public QObject {
public:
    explicit WindowDriver(MainWindow& window);

    /// Types or picks the value, and waits until its picture is painted or the change has failed.
    void setKnob(const QString& key, const QString& value);
    /// Drags the slider, waiting at each step as setKnob() does.
    void dragKnob(const QString& key, double from, double to, int steps);
    /// Triggers the menu entry or clicks the button whose text is `text` or, failing that, starts with it.
    void press(const QString& text);
    /// Runs the event loop until all background work is done and shown.
    void waitUntilIdle();
    void waitUntil(const std::function<bool()>& done);

    [[nodiscard]] KnobRow& knob(const QString& key) const;
    /// The text of every label and button that is not hidden.
    [[nodiscard]] QStringList visibleTexts() const;
    [[nodiscard]] const std::vector<Latency>& latencies() const { return m_latencies; }
    void forgetLatencies() { m_latencies.clear(); }
    void setTimeout(double seconds) { m_timeoutS = seconds; }

private:
    void turn(const std::function<void()>& input);

    MainWindow& m_window;
    double m_timeoutS = 120;
    QElapsedTimer m_sinceInput;
    bool m_awaitsPicture = false;
    std::vector<Latency> m_latencies;
};

} // namespace smscope
