#pragma once

#include <QObject>

class QProcess;

namespace smscope {

/// Whether the desktop is dark. Qt tells from 6.5 on; before that, the desktop's own palette does, or on
/// GNOME, which leaves that palette light, its setting.
class SystemTheme : public QObject {
public:
    explicit SystemTheme(QObject* parent);
    ~SystemTheme() override;

    [[nodiscard]] bool isDark() const { return m_dark; }
    /// Calls `onChange`, unless it is null, whenever the desktop changes.
    void follow(void (*onChange)(bool dark));

private:
    void setDark(bool dark);
    void askGnome();

    bool m_dark = false;
    bool m_paletteIsDark = false;
    void (*m_onChange)(bool) = nullptr;
    QProcess* m_query = nullptr;
};

} // namespace smscope
