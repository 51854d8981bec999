<author lang="en"><documents>
<document><![CDATA[yoke today 🎈 again friend today :(]]></document>
<document><![CDATA[morning work craic really zig friend home good :(]]></document>
<document><![CDATA[train 🎈 craic train new my :)]]></document>
<document><![CDATA[night zag today night craic work good friend morning :)]]></document>
<document><![CDATA[craic new morning train so zag with my :)]]></document>
<document><![CDATA[brekkie with with zag morning work at &amp;]]></document>
<document><![CDATA[home my zag morning craic home really night 2017]]></document>
<document><![CDATA[long morning friend hurling #beta with with work friend !!!]]></document>
<document><![CDATA[with hurling zig again a friend good the night @demo]]></document>
<document><![CDATA[#beta morning train friend at with loonie morning old today https://example.org/p]]></document>
</documents></author>
