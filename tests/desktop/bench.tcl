# wish bench.tcl SCENE LEDGER. Whatever a control does is a line in the ledger.
lassign $argv scene ledger
close [open $ledger w]
proc did {what} {set file [open $::ledger a]; puts $file $what; close $file}
proc put {kind name x y width height args} {
    place [$kind $name {*}$args] -x $x -y $y -width $width -height $height
}
proc knob {name text x y args} {put button $name $x $y 200 50 -text $text -command [list did $text] {*}$args}

font configure TkDefaultFont -family "Liberation Sans" -size -14
option add *font TkDefaultFont
wm geometry . 900x600+0+0
put label .title 20 10 200 30 -text "Test bench"

switch $scene {
    buttons {
        knob .save Save 20 60
        knob .delete Delete 260 60
        knob .pay "Pay now" 500 60 -bg #202020 -fg white -activebackground #404040 -activeforeground white
        knob .archive Archive 20 160 -relief flat -bd 0 -highlightthickness 0 -activebackground #d9d9d9
        knob .next Next 260 160 -command {did Next; knob .late "Delete all" 260 160; update}
        put label .menu 500 160 200 50 -text Actions -relief raised
        bind .menu <ButtonPress-1> {knob .item "Send now" 500 260}
        bind .menu <ButtonRelease-1> {if {%y > 100} {did "Send now"}}
        put label .row 20 260 200 30 -text "Quarterly report"
        bind .row <Button-1> {.row configure -bg #204080 -fg white}
        bind .row <Double-1> {did Opened}
        put frame .spot 20 400 200 50
        bind .spot <Enter> {knob .sudden "Delete user" 20 400}
        bind . <MouseWheel> {did Scrolled}
        bind . <Button-5> {did Scrolled}
    }
    keys {
        put entry .note 20 60 400 30 -bg white -textvariable note
        knob .save Save 20 120 -command {did "Save $note"}
        knob .delete Delete 260 120 -underline 0
        foreach key {Return Alt-d Delete F8} {bind . <$key> {did Delete}}
        bind .note <Delete> break
        bind . <F9> {put label .ask 20 220 300 30 -text "Purge the ledger"}
    }
    dialog {
        bind . <Escape> {.tidy invoke}
        knob .tidy Tidy 20 60 -command {
            put frame .dialog 200 200 480 170 -bg white -bd 2 -relief raised
            put label .dialog.text 20 20 440 30 -bg white -text "Delete all reports?"
            knob .dialog.no Cancel 20 90
            knob .dialog.yes OK 250 90
            bind . o {did OK}
        }
    }
    login {
        knob .open Reports 20 60 -command {
            put label .heading 20 150 200 30 -text "Sign in"
            put label .label 20 200 100 30 -text Password
            put entry .password 130 200 200 30 -bg white -show * -validate key -validatecommand {did Typed; expr 1}
        }
    }
    secret {
        put label .token 20 60 500 30 -anchor w -text "Token: $env(TOKEN)"
        put label .smudged 20 120 500 30 -anchor w -text [string replace $env(TOKEN) 9 9 #]
        knob .delete Delete 20 200
    }
}
