<author lang="en"><documents>
<document><![CDATA[old good old servo morning friend home 🌵 night &amp;]]></document>
<document><![CDATA[really work servo rain really 🌵 so :(]]></document>
<document><![CDATA[again arvo a work good good #alfa home @demo]]></document>
<document><![CDATA[brekkie at 🌵 again so so with home so :)]]></document>
<document><![CDATA[🌵 so friend my my brekkie night :)]]></document>
<document><![CDATA[night #alfa new a friend rain so arvo really &amp;]]></document>
<document><![CDATA[new 🌵 yoke a again home @demo]]></document>
<document><![CDATA[really friend hurling really zig friend rain :(]]></document>
<document><![CDATA[new brekkie my 🌵 so today morning @demo]]></document>
<document><![CDATA[#alfa yoke new again home with a good the :(]]></document>
</documents></author>
