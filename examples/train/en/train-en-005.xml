<author lang="en"><documents>
<document><![CDATA[🎈 brekkie today with good today at @demo]]></document>
<document><![CDATA[🌵 night brekkie home good friend :)]]></document>
<document><![CDATA[so 🌵 really arvo night friend a long 2017]]></document>
<document><![CDATA[again brekkie 🌵 with work train again new work @demo]]></document>
<document><![CDATA[new old the loonie good zig train &amp;]]></document>
<document><![CDATA[servo 🌵 long long morning with work new old today &amp;]]></document>
<document><![CDATA[servo home so 🌵 long with really 2017]]></document>
<document><![CDATA[at servo zag my the good !!!]]></document>
<document><![CDATA[old really work today long the servo #beta with @demo]]></document>
<document><![CDATA[#beta servo new rain my good https://example.org/p]]></document>
</documents></author>
