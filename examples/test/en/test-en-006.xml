<author lang="en"><documents>
<document><![CDATA[morning friend today with yoke 🎈 really @demo]]></document>
<document><![CDATA[a zig good so today craic home rain really :(]]></document>
<document><![CDATA[today train morning 🌵 yoke new again the today @demo]]></document>
<document><![CDATA[hurling #beta my so long new really 2017]]></document>
<document><![CDATA[a yoke old zig good good so &amp;]]></document>
<document><![CDATA[today good again the good 🌵 train arvo work !!!]]></document>
<document><![CDATA[the arvo 🌵 again friend rain night :(]]></document>
<document><![CDATA[craic home zig long today a friend 2017]]></document>
<document><![CDATA[morning zig the hurling again with 2017]]></document>
<document><![CDATA[night brekkie train my so friend new my zig again !!!]]></document>
</documents></author>
