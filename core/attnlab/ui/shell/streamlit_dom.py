"""Every selector into Streamlit's own markup, which any release may change.

Styles and scripts use the names, and `fill` puts in the selectors. A browser test checks that each still matches.
A `.st-key-…` class is Streamlit's documented interface, and may be used anywhere.
"""

import re

SELECTORS = {
    "ST_IDLE": "[data-test-script-state=notRunning]",
    "ST_MAIN": "[data-testid=stMain]",
    "ST_PAGE": "[data-testid=stMainBlockContainer]",
    "ST_HEADER": "[data-testid=stHeader]",
    "ST_TOOLBAR": "[data-testid=stToolbar]",
    "ST_SIDEBAR": "[data-testid=stSidebar]",
    "ST_SIDEBAR_HEADER": "[data-testid=stSidebarHeader]",
    "ST_SIDEBAR_CONTENT": "[data-testid=stSidebarUserContent]",
    "ST_SIDEBAR_CLOSER": "[data-testid=stSidebarCollapseButton]",
    "ST_SIDEBAR_LINK": "[data-testid=stSidebarNavLink]",
    "ST_BLOCK": "[data-testid=stVerticalBlock]",
    "ST_COLUMN": "[data-testid=stColumn]",
    "ST_ELEMENT": "[data-testid=stElementContainer]",
    "ST_WRAPPER": "[data-testid=stLayoutWrapper]",
    "ST_TABS": "[data-testid=stTabs]",
    "ST_TAB": "[data-testid=stTab]",
    "ST_EXPANDER": "[data-testid=stExpander]",
    "ST_POPOVER": "[data-testid=stPopover]",
    "ST_BUTTON_GROUP": "[data-testid=stButtonGroup]",
    "ST_PRIMARY_BUTTON": "[data-testid^=stBaseButton-primary]",
    "ST_MARKDOWN": "[data-testid=stMarkdown]",
    "ST_MARKDOWN_TEXT": "[data-testid=stMarkdownContainer]",
    "ST_CAPTION": "[data-testid=stCaptionContainer]",
    "ST_TEXT_BOX": "[data-testid=stTextInputRootElement]",
    "ST_TEXT_BOX_HINT": "[data-testid=InputInstructions]",
    "ST_ALERT": "[data-testid=stAlert]",
    "ST_PROGRESS": "[data-testid=stProgress]",
    "ST_SPINNER": "[data-testid=stSpinner]",
    "ST_OPEN_SIDEBAR": "[data-testid=stSidebar][data-collapsed=false]",
    "ST_SELECT_BOX": "[data-testid=stSelectbox] [role=group]",
    "ST_TAB_LIST": "[role=tablist]",
    "ST_TAB_PANEL": "[role=tabpanel]",
}


def fill(source: str) -> str:
    return re.sub(r"\bST_[A-Z_]+\b", lambda name: SELECTORS[name[0]], source)
