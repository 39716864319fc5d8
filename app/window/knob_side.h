#pragma once

#include <QSplitter>

class QLabel;

namespace smscope {

class KnobPanel;
class LaunchEditor;
class OccupancyReadout;
class Session;
struct BlockShape;

/// The window's left side: the session's launches and knobs, over the occupancy that they give.
class KnobSide : public QSplitter {
    Q_OBJECT

public:
    explicit KnobSide(Session& session);
    [[nodiscard]] KnobPanel& knobs() const { return *m_knobs; }

Q_SIGNALS:
    void launchPicked(size_t launch);
    void kernelEditAsked();
    void completeFileAsked();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void connectLaunchEditor();
    void refresh();
    void showWithoutKnobs();
    /// The current launch's block as the picture has it; null if the picture cannot tell.
    [[nodiscard]] const BlockShape* pictureShape() const;

    Session& m_session;
    LaunchEditor* m_launches;
    QWidget* m_kernelLink;
    KnobPanel* m_knobs;
    QWidget* m_noKnobs;
    QLabel* m_whyNoKnobs;
    OccupancyReadout* m_occupancy;
    bool m_runFailed = false;
    bool m_splitByUser = false;
};

} // namespace smscope
