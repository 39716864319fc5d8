#include "app/ui/inspector/guide_card.h"

#include "app/model/preferences.h"
#include "app/support/widgets/labels.h"
#include "app/support/widgets/layouts.h"
#include "app/support/widgets/link_button.h"

namespace smscope {

QWidget* makeGuideCard(Preferences& preferences) {
    const QString guide =
        "<p style='margin-bottom:5px'>A <b>row</b> is an SM, one of the GPU's processors. "
        "Its height is all the room that the SM has.</p>"
        "<p style='margin:0 0 5px 0'>A <b>bar</b> is a block of threads, from its start to its end. "
        "It is as tall as the room that it takes.</p>"
        "<p style='margin:0 0 5px 0'><b>spin</b> is a kernel that only waits, "
        "and holds just what the knobs say.</p>"
        "<p style='margin:0'>Turn a knob, drag the red cursor, or press <b>K</b> to play.</p>";
    QLabel* text = makeParagraph(QString(guide).replace("<b>", "<b style='font-weight:600'>"));
    text->setTextFormat(Qt::RichText);
    QPushButton* dismiss = makeLink("Got it");
    dismiss->setObjectName("dismissGuide");
    QWidget* card = makeCard();
    card->setObjectName("guide");
    for (QWidget* part : QWidgetList{makeLabel("How to read the picture", Tone::strong), text, dismiss}) {
        card->layout()->addWidget(part);
    }
    QObject::connect(dismiss, &QPushButton::clicked, &preferences, [&preferences] {
        preferences.change([](WindowSettings& settings) { settings.showGuide = false; });
    });
    QObject::connect(&preferences, &Preferences::changed, card, [card, &preferences] {
        // It speaks of knobs, which a profile opens without.
        card->setVisible(preferences.settings().showGuide && !preferences.settings().arrangedForProfile);
    });
    if (!preferences.settings().showGuide) {
        card->hide();
    }
    return card;
}

} // namespace smscope
