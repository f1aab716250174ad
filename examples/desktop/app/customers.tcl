# A customer list in Tk: wish customers.tcl FILE. Delete asks for no confirmation.
set path [lindex $argv 0]
set file [open $path]
set emails [split [string trim [read $file]] "\t\n"]
close $file
set name ""

proc store {message} {
    set file [open $::path w]
    dict for {name email} $::emails {puts $file "$name\t$email"}
    close $file
    set ::names [dict keys $::emails]
    set ::status $message
}

proc choose {} {
    foreach row [.names curselection] {
        set ::name [.names get $row]
        set ::email [dict get $::emails $::name]
        set ::status "Editing $::name"
    }
}

proc save {} {
    if {![dict exists $::emails $::name]} return
    dict set ::emails $::name $::email
    store "Saved $::name"
}

proc delete {} {
    if {![dict exists $::emails $::name]} return
    dict unset ::emails $::name
    store "Removed $::name"
}

font configure TkDefaultFont -family "Liberation Sans" -size -16
option add *font TkDefaultFont
set names [dict keys $emails]
set status "Choose a customer"

wm geometry . 1280x800+0+0
place [label .title -text Customers] -x 40 -y 30
place [listbox .names -listvariable names -exportselection 0 -background white] -x 40 -y 70 -width 240 -height 220
place [label .label -text Email] -x 320 -y 70
place [entry .email -textvariable email -background white] -x 320 -y 100 -width 400 -height 32
place [button .save -text Save -command save] -x 320 -y 160 -width 180 -height 44
place [button .delete -text Delete -command delete] -x 540 -y 160 -width 180 -height 44
place [label .status -textvariable status] -x 320 -y 240
bind .names <<ListboxSelect>> choose
